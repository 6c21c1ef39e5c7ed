/* Ideal encryption and MACs. The output is a name for its key and input: no two have the same, and
 * it tells nothing to whoever lacks the key. */
#include "runtime.h"

#define MAX_ATTEMPTS 64
#define MAX_COLLISIONS 65536
/* What a wrong key leaves. */
#define GARBAGE 0xA5
#define CIPHER_FAMILY 0
/* A replay must give the names that the search gave, although it meets fewer of them. */
#define COLLISIONS "collisions.txt"

/* Whether it is the intruder that computes. */
int mt_forging;

static struct {
    unsigned long long hash;
    int attempt;
} collisions[MAX_COLLISIONS];
static int collision_count, is_replay;

void mt_load_collisions(void) {
    FILE *file = fopen(COLLISIONS, "r");
    is_replay = 1;
    while (file && collision_count < MAX_COLLISIONS &&
           fscanf(file, "%llu %d", &collisions[collision_count].hash, &collisions[collision_count].attempt) == 2)
        collision_count++;
    if (file) fclose(file);
}

static void note_collision(uint64_t hash, int attempt) {
    FILE *file = is_replay ? NULL : fopen(COLLISIONS, "a");
    if (!file) return;
    fprintf(file, "%llu %d\n", (unsigned long long)hash, attempt);
    fclose(file);
}

/* A key is the same whether it is passed as a number or by its address. */
void mt_as_key(mt_bytes *key) {
    while (key->length < 8) key->at[key->length++] = 0;
    while (key->length > 8 && !key->at[key->length - 1]) key->length--;
}

/* Which term these bytes name, if any. */
static uint32_t *term_named(const uint8_t *name, int length) {
    uint8_t marked[MT_MAX_BYTES + 1] = {0xFF};
    memcpy(marked + 1, name, (size_t)length);
    return mt_note_of(mt_intern(marked, (size_t)length + 1));
}

/* A term is its family, the length of its key, the key and the input. */
static void name_term(int family, const mt_bytes *key, const uint8_t *input, int size, uint8_t *name, int length) {
    uint8_t term[2 * MT_MAX_BYTES + 4] = {(uint8_t)family, (uint8_t)key->length};
    size_t term_size = (size_t)(2 + key->length + size);
    memcpy(term + 2, key->at, (size_t)key->length);
    memcpy(term + 2 + key->length, input, (size_t)size);
    uint32_t number = mt_intern(term, term_size);
    uint64_t hash = mt_hash(term, term_size);
    int attempt = 0;
    for (int index = 0; index < collision_count; index++)
        if (collisions[index].hash == hash) attempt = collisions[index].attempt;
    for (; attempt < MAX_ATTEMPTS && length > 0; attempt++) {
        for (int byte = 0; byte < length; byte += 8) {
            uint64_t seed[] = {hash, (uint64_t)attempt, (uint64_t)byte}, word = mt_hash(seed, sizeof seed);
            memcpy(name + byte, &word, (size_t)(length - byte < 8 ? length - byte : 8));
        }
        /* Small numbers are what the intruder guesses. */
        name[0] |= 0x80;
        uint32_t *named = term_named(name, length);
        if (*named && *named != number) continue;
        if (!*named && attempt) note_collision(hash, attempt);
        *named = number;
        return;
    }
    if (length > 0) mt_cut("names");
}

void mt_seal(const mt_bytes *key, uint8_t *data, int length) {
    name_term(CIPHER_FAMILY, key, data, length, data, length);
}

/* Looks inside, whoever has the key. Gives 0 if the bytes were never sealed. */
int mt_open(const uint8_t *cipher, int length, mt_bytes *key, uint8_t *plain) {
    size_t size;
    uint32_t number = *term_named(cipher, length);
    const uint8_t *term = number ? mt_blob(number, &size) : NULL;
    if (!term || term[0] != CIPHER_FAMILY) return 0;
    key->length = term[1];
    memcpy(key->at, term + 2, term[1]);
    memcpy(plain, term + 2 + term[1], (size_t)length);
    return 1;
}

/* Gives 0 if the bytes are no MAC or hash. */
int mt_look_into_mac(const uint8_t *name, int length, mt_bytes *key, mt_bytes *input) {
    size_t size;
    uint32_t number = *term_named(name, length);
    const uint8_t *term = number ? mt_blob(number, &size) : NULL;
    if (!term || term[0] == CIPHER_FAMILY) return 0;
    memcpy(key->at, term + 2, (size_t)(key->length = term[1]));
    memcpy(input->at, term + 2 + term[1], (size_t)(input->length = (int)size - 2 - term[1]));
    return 1;
}

static int decrypt(const mt_bytes *key, mt_bytes *data) {
    mt_bytes sealed_with, fitting;
    if (mt_open(data->at, data->length, &sealed_with, data->at)) {
        mt_inverse(&sealed_with, &fitting);
        if (fitting.length == key->length && !memcmp(fitting.at, key->at, (size_t)key->length)) return 1;
    }
    memset(data->at, GARBAGE, (size_t)data->length);
    return 0;
}

static int is_seen(const mt_bytes *name) {
    for (const mt_entry *tag = NULL; (tag = mt_entry_after(tag, MT_A_TAG, MT_ANY_SORT));) {
        int is_reversed = tag->length == name->length;
        for (int byte = 0; is_reversed && byte < tag->length; byte++)
            is_reversed = tag->at[byte] == name->at[tag->length - 1 - byte];
        if (is_reversed || (tag->length <= name->length && !memcmp(tag->at, name->at, tag->length))) return 1;
    }
    return 0;
}

static void append(mt_bytes *bytes, int is_address, V argument, V size) {
    if (size < 0 || bytes->length + size > MT_MAX_BYTES) mt_cut("long");
    memcpy(bytes->at + bytes->length, is_address ? (const void *)mt_span(argument, size, 0) : &argument, (size_t)size);
    bytes->length += (int)size;
}

/* The first `length` after the parameter, or else the last before it. */
static V length_for(const mt_ideal *ideal, const V *arguments, int parameter) {
    V length = 0;
    if (ideal->parameters[parameter].size) return ideal->parameters[parameter].size;
    for (int index = 0; ideal->parameters[index].role; index++) {
        if (ideal->parameters[index].role != MT_LENGTH) continue;
        length = arguments[index];
        if (index > parameter) break;
    }
    return length;
}

V mt_idealised(const mt_ideal *ideal, const V *arguments) {
    mt_bytes key, data;
    int target = -1, succeeded = 1;
    key.length = data.length = 0;
    for (int index = 0; ideal->parameters[index].role; index++) {
        int role = ideal->parameters[index].role, is_address = ideal->parameters[index].is_address;
        V size = length_for(ideal, arguments, index);
        if (role == MT_KEY && !is_address) mt_number(arguments[index], (int)size, &key);
        else if (role == MT_KEY || role == MT_DATA)
            append(role == MT_KEY ? &key : &data, is_address, arguments[index], size);
        int is_in_place = role == MT_DATA && is_address && ideal->operation != MT_MAC && target < 0;
        if (role == MT_OUT || is_in_place) target = index;
    }
    mt_as_key(&key);
    int may = !mt_forging || mt_has_key(&key);
    if (ideal->operation == MT_DECRYPT) succeeded = decrypt(&key, &data);
    if (ideal->operation == MT_ENCRYPT) mt_seal(&key, data.at, data.length);
    if (ideal->operation == MT_MAC) {
        int length = target < 0 ? ideal->result_size : ideal->parameters[target].size;
        name_term(ideal->family, &key, data.at, data.length, data.at, length);
        data.length = length;
        may = may || is_seen(&data);
    }
    if (!may) memset(data.at, 0, (size_t)data.length);
    if (target >= 0) {
        memcpy(mt_span(arguments[target], data.length, 1), data.at, (size_t)data.length);
        if (arguments[target] < MT_DATA_END) MT_SHOW("@changed\n");
        return succeeded ? ideal->success : ideal->failure;
    }
    V result = 0;
    memcpy(&result, data.at, (size_t)(data.length < 8 ? data.length : 8));
    return result;
}
