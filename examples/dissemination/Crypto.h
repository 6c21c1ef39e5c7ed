#ifndef CRYPTO_H
#define CRYPTO_H

#include "Dissemination.h"

/* These stand for keys that are loaded before the motes go out. A node's neighbours have its link key, and the base
 * station has its release key. */
static inline secret_t linkKeyOf(uint16_t node) { return 1000 + node; }
static inline secret_t releaseKeyOf(uint16_t node) { return 2000 + node; }

/* Toys in the place of a real MAC and hash. The annotation has the verifier take them to be perfect. */
static inline uint32_t mix(uint32_t state, const uint8_t *bytes, uint8_t length) {
  while (length-- > 0) state = (state ^ *bytes++) * 16777619UL;
  return state;
}

static inline uint32_t mac(secret_t key, const void *data, uint8_t length) { return mix(key, data, length) ^ key; }
static inline digest_t hash(const void *data, uint8_t length) { return mix(2166136261UL, data, length); }

static inline uint32_t frameTag(secret_t key, const link_header_t *frame, uint8_t length) {
  return mac(key, (const uint8_t *)frame + sizeof frame->tag, length - sizeof frame->tag);
}

static inline uint32_t releaseTag(secret_t key, const release_t *release) {
  return mac(key, release, sizeof *release);
}

#endif
