#include "Dissemination.h"

interface Signature {
  /** Fills in the tags. Only the base station can. */
  command error_t sign(manifest_t *manifest);
  /** Checks this mote's tag. It cannot check the others, and passes them on as they are. */
  command bool verify(const manifest_t *manifest);
}
