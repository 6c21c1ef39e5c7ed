/* Keeps the steps from a state that has several pages of them, since SPIN comes back for each page. */
#include "runtime.h"

#define SHELVES 65536
#define MAX_SHELVED_BYTES (64 << 20)

static struct shelved {
    mt_world origin;
    int count;
    mt_outcome outcomes[];
} *shelves[SHELVES];
static size_t shelved_bytes;

static struct shelved **shelf_of(const mt_world *origin) { return &shelves[mt_hash(origin, sizeof *origin) % SHELVES]; }

static struct shelved *shelved_for(const mt_world *origin) {
    struct shelved *it = shelved_bytes ? *shelf_of(origin) : NULL;
    return it && !memcmp(&it->origin, origin, sizeof *origin) ? it : NULL;
}

void mt_shelve(const mt_world *origin, const mt_outcome *outcomes, int count) {
    size_t bytes = (size_t)count * sizeof *outcomes;
    if (count <= MT_PAGE || shelved_bytes + bytes > MAX_SHELVED_BYTES || *shelf_of(origin)) return;
    struct shelved *it = *shelf_of(origin) = malloc(sizeof *it + bytes);
    if (!it) return;
    it->origin = *origin;
    it->count = count;
    memcpy(it->outcomes, outcomes, bytes);
    shelved_bytes += bytes;
}

int mt_unshelve(const mt_world *origin, mt_outcome *outcomes) {
    const struct shelved *it = shelved_for(origin);
    if (it) memcpy(outcomes, it->outcomes, (size_t)it->count * sizeof *outcomes);
    return it ? it->count : -1;
}

void mt_discard(const mt_world *origin) {
    struct shelved *it = shelved_for(origin);
    if (!it) return;
    shelved_bytes -= (size_t)it->count * sizeof *it->outcomes;
    *shelf_of(origin) = NULL;
    free(it);
}
