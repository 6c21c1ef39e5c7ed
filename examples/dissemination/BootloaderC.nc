#include "Dissemination.h"

/** Stands for the platform's bootloader. It keeps the banks in RAM, and does not jump to the new code. */
module BootloaderC {
  provides interface Bootloader;
}
implementation {
  version_t running = FACTORY_VERSION;
  uint8_t program[MAX_CODE];
  uint8_t spare[MAX_CODE];

  command error_t Bootloader.load(uint16_t offset, const nx_uint8_t *code, uint8_t length) {
    uint8_t i;
    if (offset > MAX_CODE || length > MAX_CODE - offset) return ESIZE;
    for (i = 0; i < length; i++) spare[offset + i] = code[i];
    return SUCCESS;
  }

  command error_t Bootloader.commit(version_t version) {
    if (version == running) return EALREADY;
    memcpy(program, spare, MAX_CODE);
    running = version;
    call Bootloader.discard();
    return SUCCESS;
  }

  command void Bootloader.discard() {
    memset(spare, 0, MAX_CODE);
  }
}
