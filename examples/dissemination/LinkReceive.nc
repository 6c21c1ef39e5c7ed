#include "AM.h"

/** As SecureReceive, before the payload has a type. */
interface LinkReceive {
  event void receive(am_addr_t source, void *payload, uint8_t length);
}
