#include "AM.h"

interface SecureReceive<payload_t> {
  /** A fresh packet under the link key of `source`. The payload lasts until the handler returns. */
  event void receive(am_addr_t source, payload_t *payload);
}
