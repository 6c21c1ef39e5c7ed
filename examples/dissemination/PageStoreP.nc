#include "Dissemination.h"

module PageStoreP {
  provides interface Image;
  provides interface ImageWriter[uint8_t client];
  uses interface Flash;
}
implementation {
  enum { NOBODY = 0xFF };

  manifest_t current;
  uint8_t held;
  uint8_t writer = NOBODY;

  uint16_t addressOf(uint8_t page, uint8_t index) {
    return page * sizeof(page_t) + index * sizeof(chunk_t);
  }

  bool supersedes(const release_t *release) {
#ifdef ROLLBACK
    return release->version != current.release.version;
#else
    /* An old manifest keeps its good tags for ever, so only its version can rule it out. */
    return release->version > current.release.version;
#endif
  }

  command version_t Image.version() {
    return current.release.version;
  }

  command const manifest_t *Image.manifest() {
    return &current;
  }

  command uint8_t Image.pagesHeld() {
    return held;
  }

  command bool Image.isComplete() {
    return held == current.release.pages;
  }

  command error_t Image.read(uint8_t page, uint8_t index, chunk_t *chunk) {
    if (page >= held || index >= PACKETS_PER_PAGE) return EINVAL;
    return call Flash.read(addressOf(page, index), chunk, sizeof *chunk);
  }

  command error_t ImageWriter.begin[uint8_t client](const manifest_t *manifest) {
    error_t error;
    if (!supersedes(&manifest->release)) return EALREADY;
    if (manifest->release.pages == 0 || manifest->release.pages > MAX_PAGES) return ESIZE;
    error = call Flash.erase();
    if (error != SUCCESS) return error;

    current = *manifest;
    held = 0;
    signal Image.replaced();
    return SUCCESS;
  }

  command error_t ImageWriter.append[uint8_t client](const page_t *page) {
    error_t error;
    if (call Image.isComplete()) return ESIZE;
    error = call Flash.write(addressOf(held, 0), page, sizeof *page);
    if (error == SUCCESS) writer = client;
    return error;
  }

  event void Flash.writeDone(error_t error) {
    uint8_t client = writer;
    writer = NOBODY;
    if (error == SUCCESS) held++;
    signal ImageWriter.appendDone[client](error);
    if (error == SUCCESS) signal Image.grown();
  }

  default event void ImageWriter.appendDone[uint8_t client](error_t error) {}
}
