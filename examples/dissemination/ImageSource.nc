#include "Dissemination.h"

/** Where the base station gets its images. */
interface ImageSource {
  command uint16_t size(version_t version);
  command uint8_t byteAt(version_t version, uint16_t offset);
  event void released(version_t version);
}
