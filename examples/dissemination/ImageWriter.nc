#include "Dissemination.h"

/** Fills the page store, which takes on trust that what it gets is authentic. */
interface ImageWriter {
  /** Drops the image that is held, for a newer one. */
  command error_t begin(const manifest_t *manifest);
  /** The page must stay as it is until `appendDone`. */
  command error_t append(const page_t *page);
  event void appendDone(error_t error);
}
