/* For the annotation: each packet as it is on the air, and what a published image looks like. */
#ifndef FRAMES_H
#define FRAMES_H

#include "Crypto.h"
#include "Host.h"

typedef nx_struct { link_header_t link; advert_t body; } advert_frame_t;
typedef nx_struct { link_header_t link; request_t body; } request_frame_t;
typedef nx_struct { link_header_t link; manifest_t body; } manifest_frame_t;
typedef nx_struct { link_header_t link; data_t body; } data_frame_t;

static inline bool isImageOf(version_t version, const uint8_t *program) {
  uint16_t offset;
  for (offset = 0; offset < MAX_CODE; offset++) {
    if (program[offset] != codeOf(version, offset)) return FALSE;
  }
  return TRUE;
}

#endif
