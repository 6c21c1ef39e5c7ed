/* Gives each different run of bytes a number, and keeps it once. */
#include "runtime.h"

/* SPIN's allocator, so that its limit on memory covers ours. It gives zeros. */
extern char *emalloc(unsigned long bytes);

typedef struct {
    uint32_t hash, length, note;
    uint8_t at[];
} blob;

/* From 1, since 0 stands for none. */
static blob **blobs;
static uint32_t *buckets, blob_count, bucket_count;

uint64_t mt_hash(const void *bytes, size_t length) {
    const uint8_t *at = bytes;
    uint64_t hash = 0x243F6A8885A308D3u + length, word;
    for (; length >= 8; at += 8, length -= 8) {
        memcpy(&word, at, 8);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
        hash ^= hash >> 29;
    }
    for (word = 0; length > 0; length--) word = word << 8 | *at++;
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93u;
    return hash ^ hash >> 32;
}

static void grow_blobs(void) {
    blob **old = blobs;
    bucket_count = bucket_count ? 2 * bucket_count : 4096;
    buckets = (uint32_t *)emalloc(bucket_count * sizeof *buckets);
    blobs = (blob **)emalloc((bucket_count / 2 + 1) * sizeof *blobs);
    for (uint32_t number = 1; number <= blob_count; number++) {
        uint32_t bucket = (blobs[number] = old[number])->hash;
        while (buckets[bucket &= bucket_count - 1]) bucket++;
        buckets[bucket] = number;
    }
}

uint32_t mt_intern(const void *bytes, size_t length) {
    uint32_t hash = (uint32_t)mt_hash(bytes, length), bucket = hash;
    if (blob_count >= bucket_count / 2) grow_blobs();
    for (; buckets[bucket &= bucket_count - 1]; bucket++) {
        const blob *known = blobs[buckets[bucket]];
        if (known->hash == hash && known->length == length && !memcmp(known->at, bytes, length))
            return buckets[bucket];
    }
    blob *added = (blob *)emalloc(sizeof *added + length);
    added->hash = hash;
    added->length = (uint32_t)length;
    memcpy(added->at, bytes, length);
    blobs[++blob_count] = added;
    return buckets[bucket] = blob_count;
}

const uint8_t *mt_blob(uint32_t number, size_t *length) {
    *length = blobs[number]->length;
    return blobs[number]->at;
}

uint32_t *mt_note_of(uint32_t number) { return &blobs[number]->note; }
