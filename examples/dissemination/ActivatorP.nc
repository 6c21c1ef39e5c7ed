#include "Dissemination.h"

/** Hands a complete image to the bootloader. It follows the chain once more, since flash can lose bits. */
module ActivatorP {
  provides interface Activation;
  uses {
    interface Image;
    interface Chain;
    interface Bootloader;
  }
}
implementation {
  error_t loadPage(uint8_t page) {
    uint16_t offset = page * CODE_PER_PAGE;
    chunk_t chunk;
    uint8_t index;
    for (index = 0; index < PACKETS_PER_PAGE; index++, offset += CODE_PER_PACKET) {
      if (call Image.read(page, index, &chunk) != SUCCESS) return FAIL;
      if (!call Chain.verify(page, index, &chunk)) return FAIL;
      if (call Bootloader.load(offset, chunk.code, CODE_PER_PACKET) != SUCCESS) return FAIL;
    }
    return SUCCESS;
  }

  task void activate() {
    version_t version = call Image.version();
    error_t error = SUCCESS;
    uint8_t page;

    /* A newer manifest may have come since the task was posted. */
    if (!call Image.isComplete()) return;
    for (page = 0; page < call Image.pagesHeld() && error == SUCCESS; page++) error = loadPage(page);
    if (error == SUCCESS) error = call Bootloader.commit(version);

    if (error == SUCCESS) {
      signal Activation.activated(version);
    } else {
      call Bootloader.discard();
      signal Activation.failed(version);
    }
  }

  event void Image.grown() {
    if (TOS_NODE_ID != BASE_STATION && call Image.isComplete()) post activate();
  }

  event void Image.replaced() {}
}
