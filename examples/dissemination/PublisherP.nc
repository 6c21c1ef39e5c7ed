#include "Dissemination.h"

/** On the base station: cuts a release into pages, chains and signs them, and puts them in the store. From there they
 * spread as from any node. */
module PublisherP {
  uses {
    interface ImageSource;
    interface Signature;
    interface Chain;
    interface Image;
    interface ImageWriter;
  }
}
implementation {
  /* links[p] has the hashes of page p + 1. Those of the last page stay zero. */
  digest_t links[MAX_PAGES][PACKETS_PER_PAGE];
  page_t page;
  bool writing;
  /* The newest release that has yet to be begun. */
  version_t waiting = FACTORY_VERSION;

  void buildPage(version_t version, uint8_t number) {
    uint16_t size = call ImageSource.size(version);
    uint16_t offset = number * CODE_PER_PAGE;
    uint8_t index, i;
    for (index = 0; index < PACKETS_PER_PAGE; index++) {
      chunk_t *chunk = &page.chunks[index];
      for (i = 0; i < CODE_PER_PACKET; i++, offset++) {
        chunk->code[i] = offset < size ? call ImageSource.byteAt(version, offset) : 0xFF;
      }
      chunk->next = links[number][index];
    }
  }

  /* From the last page to the first, since each holds the hashes of the next. */
  void buildChains(release_t *release) {
    uint8_t number = release->pages;
    uint8_t index;
    memset(links, 0, sizeof links);
    while (number-- > 0) {
      buildPage(release->version, number);
      for (index = 0; index < PACKETS_PER_PAGE; index++) {
        digest_t digest = call Chain.digest(&page.chunks[index]);
        if (number > 0) {
          links[number - 1][index] = digest;
        } else {
          release->roots[index] = digest;
        }
      }
    }
  }

  void writeNextPage() {
    buildPage(call Image.version(), call Image.pagesHeld());
    writing = call ImageWriter.append(&page) == SUCCESS;
  }

  void publishWaiting() {
    uint16_t size = call ImageSource.size(waiting);
    manifest_t manifest;

    manifest.release.version = waiting;
    waiting = FACTORY_VERSION;
    if (size == 0 || size > MAX_CODE) return;
    manifest.release.pages = (size + CODE_PER_PAGE - 1) / CODE_PER_PAGE;
    buildChains(&manifest.release);
    if (call Signature.sign(&manifest) != SUCCESS) return;
    if (call ImageWriter.begin(&manifest) == SUCCESS) writeNextPage();
  }

  event void ImageSource.released(version_t version) {
    waiting = version;
    if (!writing) publishWaiting();
  }

  event void ImageWriter.appendDone(error_t error) {
    writing = FALSE;
    if (waiting != FACTORY_VERSION) {
      publishWaiting();
    } else if (error == SUCCESS && !call Image.isComplete()) {
      writeNextPage();
    }
  }

  event void Image.replaced() {}
  event void Image.grown() {}
}
