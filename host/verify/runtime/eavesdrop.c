/* How the intruder learns: from each packet on the air, and from the nodes that it captures. */
#include "runtime.h"

int mt_can_inject(void) {
    return mt_bound.has_intruder && (mt_bound.injections == MT_UNLIMITED || mt_next.injected < mt_bound.injections);
}

static int asks_for(int kind, int subject) {
    for (int index = 0; index < mt_goal->facts; index++) {
        const mt_fact *fact = &mt_facts[mt_goal->first_fact + index];
        if (fact->kind == kind && (subject < 0 || fact->subject == subject)) return 1;
    }
    return 0;
}

int mt_asks_what_is_known(void) { return asks_for(MT_KNOWS, -1) || asks_for(MT_KNOWS_FIELD, -1); }

/* Whether each field of the sort has the value among its own, so that learning it would only split states. */
static int adds_nothing(int sort, const mt_bytes *value) {
    mt_bytes own;
    if (sort == MT_KEY_SORT || mt_asks_what_is_known()) return 0;
    for (const mt_field *field = mt_fields; field->name; field++) {
        int has_it = field->sort != sort || field->form != MT_PLAIN;
        for (int index = 0; !has_it && index < field->count; index++) {
            mt_number(mt_values[field->first + index], field->size, &own);
            has_it = value->length == 8 && !memcmp(own.at, value->at, 8);
        }
        if (!has_it) return 0;
    }
    return 1;
}

/* The bytes from `start` to `end` may hold a secret where no field lies, or across several. */
static void learn_bytes(const mt_field *fields, int count, const uint8_t *payload, int start, int end) {
    if (!mt_asks_what_is_known()) return;
    for (int at = start, run = start; at <= end; at++) {
        int is_covered = at == end;
        for (int index = 0; index < count; index++)
            is_covered |= at >= fields[index].offset && at < fields[index].offset + fields[index].size;
        if (is_covered && at > run) mt_learn(MT_RAW, 0, payload + run, at - run);
        if (is_covered) run = at + 1;
    }
    if (count > 1) mt_learn(MT_A_RUN, 0, payload + start, end - start);
}

static void learn_fields(const mt_field *fields, int count, const uint8_t *payload, int start, int end) {
    mt_bytes value;
    for (const mt_field *field = fields; field < fields + count; field += 1 + field->inner) {
        const int last = field->offset + field->size;
        if (last > end) {
            if (field->offset < end) learn_bytes(NULL, 0, payload, field->offset, end);
            continue;
        }
        if (field->form == MT_SEALED) {
            uint8_t plain[MT_MAX_PAYLOAD];
            const int is_sealed = mt_open(payload + field->offset, field->size, &value, plain);
            mt_remark(is_sealed ? "agrees" : "unsealed", (int)(field - mt_fields));
            if (!is_sealed) learn_fields(field + 1, field->inner, payload, field->offset, last);
        }
        mt_get_field(field, payload, &value);
        if (field->form == MT_PLAIN && field->sort == MT_KEY_SORT) mt_as_key(&value);
        if (field->form == MT_SEALED) mt_learn(MT_A_CIPHER, (int)(field - mt_fields), value.at, field->size);
        if (field->form == MT_COMPUTED || field->form == MT_FILLED)
            mt_learn(MT_A_TAG, field->sort, value.at, field->size);
        if (field->form == MT_PLAIN && !adds_nothing(field->sort, &value))
            mt_learn(MT_A_VALUE, field->sort, value.at, value.length);
    }
    learn_bytes(fields, count, payload, start, end);
}

static int ciphers_and_keys(void) {
    return mt_count_known(MT_A_CIPHER, MT_ANY_SORT) + mt_count_known(MT_A_VALUE, MT_KEY_SORT);
}

/* Opens all that it has a key for, which may give it more keys. */
static void open_ciphers(void) {
    uint8_t payload[MT_MAX_PAYLOAD];
    mt_bytes key, inverse;
    for (int before = -1, now; (now = ciphers_and_keys()) != before;) {
        const mt_entry *cipher;
        before = now;
        for (int index = 0; (cipher = mt_known(MT_A_CIPHER, MT_ANY_SORT, index)); index++) {
            const mt_field *field = &mt_fields[cipher->sort];
            if (!mt_open(cipher->at, field->size, &key, payload + field->offset)) continue;
            mt_inverse(&key, &inverse);
            if (!mt_has_key(&inverse)) continue;
            mt_learn(MT_A_VALUE, MT_KEY_SORT, inverse.at, inverse.length);
            learn_fields(field + 1, field->inner, payload, field->offset, field->offset + field->size);
        }
    }
}

static void learn_pair(const mt_bytes *first, const mt_bytes *second) {
    uint8_t both[2 * MT_MAX_BYTES];
    memcpy(both, first->at, (size_t)first->length);
    memcpy(both + first->length, second->at, (size_t)second->length);
    mt_learn(MT_A_PAIR, first->length, both, first->length + second->length);
}

/* With MT_OWN_KEY all of this node's keys, and else those that are public. */
void mt_take_keys(int kind) {
    mt_bytes key, inverse;
    const int before = mt_keys->kind ? mt_count_known(MT_A_VALUE, MT_KEY_SORT) : 0;
    for (const mt_key *it = mt_keys; it->kind; it++) {
        if (it->kind == MT_OWN_KEY && kind != MT_OWN_KEY) continue;
        mt_read_datum(&it->key, &key);
        mt_as_key(&key);
        mt_learn(MT_A_VALUE, MT_KEY_SORT, key.at, key.length);
        if (it->kind != MT_PAIR) continue;
        mt_read_datum(&it->inverse, &inverse);
        mt_as_key(&inverse);
        learn_pair(&key, &inverse);
        learn_pair(&inverse, &key);
        if (kind == MT_OWN_KEY) mt_learn(MT_A_VALUE, MT_KEY_SORT, inverse.at, inverse.length);
    }
    if (mt_keys->kind && mt_count_known(MT_A_VALUE, MT_KEY_SORT) != before) open_ciphers();
}

/* Notes what an honest node has put into the fields that the objective asks about. */
static void note_secrets(const mt_message *message, const mt_packet *packet) {
    mt_bytes value;
    mt_walk walk;
    mt_begin_walk(&walk, message, packet);
    for (const mt_field *field; (field = mt_next_field(&walk));) {
        if (!asks_for(MT_KNOWS_FIELD, field->label) || field->offset + field->size > packet->length) continue;
        mt_get_field(field, walk.payload, &value);
        /* Zeros in place of a cipher may be the intruder's own, which the node only passes on. */
        if (field < walk.bare_end && mt_is_zero(&value)) continue;
        mt_remark("set", 0);
        mt_learn(MT_A_SECRET, field->label, value.at, value.length);
    }
}

static void store(const mt_packet *packet) {
    uint8_t bytes[2 + MT_MAX_PAYLOAD] = {packet->type};
    int count = mt_count_known(MT_STORED, MT_ANY_SORT);
    memcpy(bytes + 1, packet->payload, packet->length);
    if (!mt_bound.store || mt_has(MT_STORED, 0, bytes, 1 + packet->length)) return;
    if (mt_bound.store != MT_UNLIMITED && count == mt_bound.store) {
        int given_up = mt_choose(count + 1);
        if (!given_up) return;
        mt_forget(mt_known(MT_STORED, 0, given_up - 1));
    }
    mt_learn(MT_STORED, 0, bytes, 1 + packet->length);
}

void mt_overhear(const mt_packet *packet) {
    int is_declared = 0;
    if (!mt_bound.has_intruder || !(mt_can_inject() || mt_asks_what_is_known())) return;
    for (const mt_message *message = mt_messages; message->name; message++) {
        if (!mt_is_a(message, packet)) continue;
        is_declared = 1;
        learn_fields(&mt_fields[message->first_field], message->fields, packet->payload, 0, packet->length);
        note_secrets(message, packet);
        if (mt_bound.is_ordered && mt_lines[mt_next.reached] == 1 + (message - mt_messages)) mt_next.reached++;
    }
    if (!is_declared) {
        mt_remark("undeclared", packet->type);
        learn_bytes(NULL, 0, packet->payload, 0, packet->length);
    }
    open_ciphers();
    if (mt_can_inject()) store(packet);
}

static int contains(const mt_entry *entry, const uint8_t *bytes, int length, int is_reversed) {
    for (int start = 0; start + length <= entry->length; start++) {
        int same = 0;
        while (same < length && entry->at[start + same] == bytes[is_reversed ? length - 1 - same : same]) same++;
        if (same == length) return 1;
    }
    return 0;
}

/* `size` of the bytes count. A number may also lie among bytes, either way round. */
static int has_learnt(const uint8_t *bytes, int length, int size) {
    mt_bytes key = {length, {0}};
    memcpy(key.at, bytes, (size_t)length);
    /* A struct may have gone out member by member. Zeros alone would make up a small number. */
    if (size == length && (length != 8 || bytes[7]) && mt_is_made_of_known(&key, 0)) return 1;
    mt_as_key(&key);
    if (mt_has(MT_A_VALUE, MT_ANY_SORT, bytes, length) || mt_has_key(&key)) return 1;
    for (int kind = MT_A_VALUE; kind <= MT_A_RUN; kind++) {
        /* Two bytes of different fields would match by chance. */
        if (kind == MT_A_CIPHER || (kind == MT_A_RUN && size <= 2 && length != size)) continue;
        for (const mt_entry *entry = NULL; (entry = mt_entry_after(entry, kind, MT_ANY_SORT));) {
            const int is_number = kind == MT_A_VALUE && entry->length == 8;
            if (is_number && size < 2) continue;
            if (contains(entry, bytes, size, 0) || (!(is_number && size == 2) && contains(entry, bytes, size, 1)))
                return 1;
        }
    }
    return 0;
}

static int read_secret(const mt_fact *fact, mt_bytes *value) {
    mt_visit(fact->node);
    mt_read_datum(&fact->datum, value);
    return !mt_is_zero(value);
}

/* A secret that has been erased is still one. */
void mt_note_secrets(void) {
    mt_bytes value;
    for (int bit = 0; bit < mt_goal->facts; bit++) {
        const mt_fact *fact = &mt_facts[mt_goal->first_fact + bit];
        if (fact->kind != MT_KNOWS || !read_secret(fact, &value)) continue;
        mt_remark("set", 0);
        if (fact->subject) mt_learn(MT_A_PAST_SECRET, bit, value.at, value.length);
    }
}

int mt_knows(const mt_fact *fact) {
    const int is_field = fact->kind == MT_KNOWS_FIELD, bit = (int)(fact - mt_facts) - mt_goal->first_fact;
    mt_bytes value;
    if (!is_field && !fact->subject)
        return read_secret(fact, &value) && has_learnt(value.at, value.length, fact->datum.size);
    const int kind = is_field ? MT_A_SECRET : MT_A_PAST_SECRET;
    for (const mt_entry *it = NULL; (it = mt_entry_after(it, kind, is_field ? fact->subject : bit));)
        if (has_learnt(it->at, it->length, is_field ? it->length : fact->datum.size)) return 1;
    return 0;
}
