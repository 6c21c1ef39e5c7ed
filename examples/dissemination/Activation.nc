#include "Dissemination.h"

interface Activation {
  event void activated(version_t version);
  /** A complete image could not be loaded. The last one runs on. */
  event void failed(version_t version);
}
