#ifndef HANDSHAKE_H
#define HANDSHAKE_H

enum { AM_OPENING = 1, AM_ANSWER, AM_CLOSING };
enum { INITIATOR = 1 };

typedef nx_struct { nx_uint16_t nonce, name; } opening_t;
typedef nx_struct { nx_uint16_t echo, nonce, name; } answer_t;
typedef nx_struct { nx_uint16_t echo; } closing_t;

/* These stand for keys that are loaded before the motes go out. */
static inline uint16_t publicKeyOf(uint16_t node) { return 100 + node; }
static inline uint16_t privateKeyOf(uint16_t node) { return 256 - publicKeyOf(node); }

#endif
