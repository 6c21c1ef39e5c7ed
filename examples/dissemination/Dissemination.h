#ifndef DISSEMINATION_H
#define DISSEMINATION_H

#include "SecureLink.h"

/* The smallest sizes at which pages, bitmaps and the chain still matter. */
enum {
  MAX_PAGES = 2,
  PACKETS_PER_PAGE = 2,
  CODE_PER_PACKET = 2,
  CODE_PER_PAGE = PACKETS_PER_PAGE * CODE_PER_PACKET,
  MAX_CODE = MAX_PAGES * CODE_PER_PAGE,
  BITMAP_BYTES = (PACKETS_PER_PAGE + 7) / 8,
};

/* The motes have the addresses after the base station's. */
enum { BASE_STATION = 1, MOTES = 2 };

enum { AM_ADVERT = 0x50, AM_REQUEST, AM_MANIFEST, AM_DATA };

/* Times are in milliseconds. */
enum {
  ADVERT_MIN_PERIOD = 512,
  ADVERT_DOUBLINGS = 10,
  ADVERT_REDUNDANCY = 1,
  REQUEST_TIMEOUT = 256,
  REQUEST_ATTEMPTS = 3,
};

/* A mote leaves the factory with version 0. A request names the manifest as if it were a page. */
enum { FACTORY_VERSION = 0, MANIFEST_PAGE = 0xFF };

#define UQ_IMAGE_WRITER "ImageWriter"

typedef uint16_t version_t;
typedef uint32_t digest_t;

/* A piece of the image, with the hash of the chunk at the same place in the next page. So a page's chunks can be
 * checked one by one, in any order, as soon as the page before is in. */
typedef nx_struct chunk {
  nx_uint8_t code[CODE_PER_PACKET];
  nx_uint32_t next;
} chunk_t;

typedef nx_struct page {
  chunk_t chunks[PACKETS_PER_PAGE];
} page_t;

/* What the base station vouches for. The chains begin at `roots`. */
typedef nx_struct release {
  nx_uint16_t version;
  nx_uint8_t pages;
  nx_uint32_t roots[PACKETS_PER_PAGE];
} release_t;

/* One tag for each mote, under a key that only it and the base station have: no mote can sign for another. */
typedef nx_struct manifest {
  release_t release;
  nx_uint32_t tags[MOTES];
} manifest_t;

typedef nx_struct advert {
  nx_uint16_t version;
  nx_uint8_t pages;
} advert_t;

/* The link's tag does not cover the destination, so the request names it. */
typedef nx_struct request {
  nx_uint16_t server;
  nx_uint16_t version;
  nx_uint8_t page;
  nx_uint8_t wanted[BITMAP_BYTES];
} request_t;

typedef nx_struct data {
  nx_uint16_t version;
  nx_uint8_t page;
  nx_uint8_t index;
  chunk_t chunk;
} data_t;

#endif
