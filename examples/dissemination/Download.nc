#include "Dissemination.h"

/** What the node still lacks of the page after those that it holds. */
interface Download {
  /** Whether that page is all in, and on its way to the store. */
  command bool isStoring();
  command void missing(nx_uint8_t *bitmap);
  /** The node has turned to another page or image, or must fetch the same page again. */
  event void pageBegun();
  /** A good chunk has come. */
  event void progressed();
}
