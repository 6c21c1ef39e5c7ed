#ifndef HOST_H
#define HOST_H

#include "Dissemination.h"

#ifndef RELEASES
#define RELEASES 2
#endif

/* Made-up code, which differs from version to version and from byte to byte. */
static inline uint8_t codeOf(version_t version, uint16_t offset) { return version * 16 + offset; }

#endif
