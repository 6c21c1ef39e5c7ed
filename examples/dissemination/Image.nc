#include "Dissemination.h"

/** The newest image that the node has a manifest for. Its pages come in order. */
interface Image {
  command version_t version();
  command const manifest_t *manifest();
  command uint8_t pagesHeld();
  command bool isComplete();
  command error_t read(uint8_t page, uint8_t index, chunk_t *chunk);
  /** Another manifest has taken the place of the last, and no page is held. */
  event void replaced();
  event void grown();
}
