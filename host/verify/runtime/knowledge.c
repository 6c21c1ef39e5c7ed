/* What the intruder has: a sorted set of entries, so that the order of learning makes no difference. */
#include "runtime.h"

#define CAPACITY 16384

static uint8_t entries[CAPACITY];
static size_t used;
/* The state that `entries` holds. */
static uint32_t loaded;

static size_t size_of(const mt_entry *entry) { return sizeof *entry + entry->length; }

static void load(void) {
    if (loaded == mt_next.knowledge) return;
    const uint8_t *bytes = mt_next.knowledge ? mt_blob(mt_next.knowledge, &used) : (used = 0, entries);
    memmove(entries, bytes, used);
    loaded = mt_next.knowledge;
}

/* Until it is committed, it has a number that no state has. */
static void change(void) {
    loaded = mt_next.knowledge = UINT32_MAX;
}

void mt_commit_knowledge(void) {
    if (mt_next.knowledge != UINT32_MAX) return;
    loaded = mt_next.knowledge = used ? mt_intern(entries, used) : 0;
}

void mt_learn(int kind, int sort, const uint8_t *bytes, int length) {
    uint8_t added[sizeof(mt_entry) + MT_MAX_BYTES] = {(uint8_t)kind, (uint8_t)sort, (uint8_t)length};
    size_t size = sizeof(mt_entry) + (size_t)length, at = 0;
    int order = 1;
    if (length > MT_MAX_BYTES) mt_cut("long");
    memcpy(added + sizeof(mt_entry), bytes, (size_t)length);
    load();
    /* The lengths come first, so the comparison ends within both. */
    for (; at < used; at += size_of((const mt_entry *)(entries + at))) {
        order = memcmp(added, entries + at, sizeof(mt_entry));
        if (!order) order = memcmp(added, entries + at, size);
        if (order <= 0) break;
    }
    if (!order) return;
    if (used + size > CAPACITY) mt_cut("knowledge");
    memmove(entries + at + size, entries + at, used - at);
    memcpy(entries + at, added, size);
    used += size;
    change();
}

void mt_forget(const mt_entry *entry) {
    size_t at = (size_t)((const uint8_t *)entry - entries), size = size_of(entry);
    memmove(entries + at, entries + at + size, used - at - size);
    used -= size;
    change();
}

void mt_keep_only_pairs(void) {
    size_t kept = 0;
    for (const mt_entry *pair = NULL; (pair = mt_entry_after(pair, MT_A_PAIR, MT_ANY_SORT));) kept += size_of(pair);
    if (kept == used) return;
    used = kept;
    change();
}

const mt_entry *mt_entry_after(const mt_entry *entry, int kind, int sort) {
    if (!entry) load();
    const uint8_t *at = entry ? (const uint8_t *)entry + size_of(entry) : entries;
    for (; at < entries + used && (entry = (const mt_entry *)at)->kind <= kind; at += size_of(entry))
        if (entry->kind == kind && (sort == MT_ANY_SORT || entry->sort == sort)) return entry;
    return NULL;
}

int mt_count_known(int kind, int sort) {
    int count = 0;
    for (const mt_entry *entry = NULL; (entry = mt_entry_after(entry, kind, sort));) count++;
    return count;
}

const mt_entry *mt_known(int kind, int sort, int index) {
    const mt_entry *entry = mt_entry_after(NULL, kind, sort);
    while (entry && index-- > 0) entry = mt_entry_after(entry, kind, sort);
    return entry;
}

int mt_has(int kind, int sort, const uint8_t *bytes, int length) {
    for (const mt_entry *entry = NULL; (entry = mt_entry_after(entry, kind, sort));)
        if (entry->length == length && !memcmp(entry->at, bytes, (size_t)length)) return 1;
    return 0;
}

/* The key that undoes this one. A pair has the length of its first key as its sort. */
void mt_inverse(const mt_bytes *key, mt_bytes *inverse) {
    const uint8_t *bytes = key->at;
    inverse->length = key->length;
    for (const mt_entry *pair = NULL; (pair = mt_entry_after(pair, MT_A_PAIR, key->length));) {
        if (memcmp(pair->at, key->at, (size_t)key->length)) continue;
        bytes = pair->at + key->length;
        inverse->length = pair->length - key->length;
    }
    memcpy(inverse->at, bytes, (size_t)inverse->length);
}
