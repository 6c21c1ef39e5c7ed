#include "Crypto.h"

/** Holds no more keys than the node's place in the line needs, since a capture gives them all away. */
module KeyStoreP {
  provides interface Init;
  provides interface KeyStore;
}
implementation {
  /* By address, from the base station's on. Zero is no key. */
  secret_t linkKeys[MOTES + 1];
  secret_t releaseKeys[MOTES + 1];

  bool inRange(am_addr_t node) {
    return node + 1 >= TOS_NODE_ID && node <= TOS_NODE_ID + 1;
  }

  command error_t Init.init() {
    am_addr_t node;
    for (node = BASE_STATION; node <= BASE_STATION + MOTES; node++) {
      if (inRange(node)) linkKeys[node - BASE_STATION] = linkKeyOf(node);
      if (node == BASE_STATION) continue;
      if (TOS_NODE_ID == node || TOS_NODE_ID == BASE_STATION) releaseKeys[node - BASE_STATION] = releaseKeyOf(node);
    }
    return SUCCESS;
  }

  error_t lookUp(const secret_t *table, am_addr_t node, secret_t *key) {
    if (node < BASE_STATION || node > BASE_STATION + MOTES) return EINVAL;
    *key = table[node - BASE_STATION];
    return *key != 0 ? SUCCESS : FAIL;
  }

  command error_t KeyStore.linkKey(am_addr_t sender, secret_t *key) {
    return lookUp(linkKeys, sender, key);
  }

  command error_t KeyStore.releaseKey(am_addr_t mote, secret_t *key) {
    return lookUp(releaseKeys, mote, key);
  }
}
