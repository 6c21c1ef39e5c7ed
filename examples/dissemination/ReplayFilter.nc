#include "AM.h"

interface ReplayFilter {
  /** Whether `counter` is above all that `source` has used. If so it is noted, so check the packet's tag first. */
  command bool admit(am_addr_t source, uint16_t counter);
}
