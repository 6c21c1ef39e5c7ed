#include "SecureLink.h"

/** The keys that this node was loaded with. A command fails if the node does not have the key. */
interface KeyStore {
  /** The key under which `sender` tags its packets. */
  command error_t linkKey(am_addr_t sender, secret_t *key);
  /** The key under which the base station signs releases for `mote`. */
  command error_t releaseKey(am_addr_t mote, secret_t *key);
}
