#ifndef SECURE_LINK_H
#define SECURE_LINK_H

#include "AM.h"

enum { MAX_NEIGHBORS = 2, MAX_COUNTER = 0xFFFF };

#define UQ_SECURE_SENDER "SecureSender"

typedef uint32_t secret_t;

/* The tag comes first, so that all that it covers is in one piece: the rest of the header, and the payload. */
typedef nx_struct link_header {
  nx_uint32_t tag;
  nx_uint16_t source;
  nx_uint16_t counter;
  nx_uint8_t type;
} link_header_t;

#endif
