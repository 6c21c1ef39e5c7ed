#include "Dissemination.h"

/** Program memory has two banks, so that an image that fails halfway leaves the running one whole. */
interface Bootloader {
  /** Writes to the bank that does not run. */
  command error_t load(uint16_t offset, const nx_uint8_t *code, uint8_t length);
  /** Makes that bank the one that runs. */
  command error_t commit(version_t version);
  command void discard();
}
