#include "Dissemination.h"

interface Offers {
  /** A neighbour says that it has more than this node. That is a hint only: the neighbour may be captured. */
  event void heard(am_addr_t neighbor, version_t version, uint8_t pages);
}
