#include "AM.h"

/** Sends authenticated packets of one type, one at a time. */
interface SecureSend<payload_t> {
  /** The payload to fill in, all zeros, or NULL until the last packet is out. */
  command payload_t *prepare();
  command error_t send(am_addr_t destination);
  event void sendDone(error_t error);
}
