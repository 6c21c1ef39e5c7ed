#include "Crypto.h"

/** Ties an image to the base station from end to end, whatever the nodes in between do. */
module AuthenticityP {
  provides interface Signature;
  provides interface Chain;
  uses interface KeyStore;
  uses interface Image;
}
implementation {
  enum { FIRST_MOTE = BASE_STATION + 1 };

  command error_t Signature.sign(manifest_t *manifest) {
    secret_t key;
    uint8_t i;
    for (i = 0; i < MOTES; i++) {
      if (call KeyStore.releaseKey(FIRST_MOTE + i, &key) != SUCCESS) return FAIL;
      manifest->tags[i] = releaseTag(key, &manifest->release);
    }
    return SUCCESS;
  }

  command bool Signature.verify(const manifest_t *manifest) {
    secret_t key;
    if (call KeyStore.releaseKey(TOS_NODE_ID, &key) != SUCCESS) return FALSE;
    return manifest->tags[TOS_NODE_ID - FIRST_MOTE] == releaseTag(key, &manifest->release);
  }

  command digest_t Chain.digest(const chunk_t *chunk) {
    return hash(chunk, sizeof *chunk);
  }

  command bool Chain.verify(uint8_t page, uint8_t index, const chunk_t *chunk) {
    const manifest_t *manifest = call Image.manifest();
    chunk_t before;
    if (page >= manifest->release.pages || index >= PACKETS_PER_PAGE) return FALSE;
    if (page == 0) return call Chain.digest(chunk) == manifest->release.roots[index];
    if (call Image.read(page - 1, index, &before) != SUCCESS) return FALSE;
    return call Chain.digest(chunk) == before.next;
  }

  event void Image.replaced() {}
  event void Image.grown() {}
}
