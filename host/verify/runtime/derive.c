/* Keys that the application derives with a MAC or a hash, and that the intruder can derive as well. */
#include "runtime.h"

/* Marks the end of each value that is known, and that these bytes begin with. */
static void mark_pieces(const uint8_t *bytes, int length, int guesses, uint8_t *ends) {
    mt_bytes piece;
    ends[1] |= guesses && !bytes[0];
    for (int size = guesses ? 1 : 2; size <= length; size++) {
        /* A number may lie either way round. */
        for (int is_reversed = 0; is_reversed < (size <= 8 ? 2 : 1); is_reversed++) {
            piece.length = size;
            for (int byte = 0; byte < size; byte++) piece.at[byte] = bytes[is_reversed ? size - 1 - byte : byte];
            ends[size] |= mt_has(MT_A_TAG, MT_ANY_SORT, piece.at, size);
            ends[size] |= mt_has(MT_A_VALUE, MT_ANY_SORT, piece.at, size);
            mt_as_key(&piece);
            ends[size] |= mt_has(MT_A_VALUE, MT_ANY_SORT, piece.at, piece.length);
            for (int node = 0; node < MT_NODES && guesses && size <= 2; node++)
                ends[size] |= (piece.at[0] | piece.at[1] << 8) == mt_nodes[node].id;
        }
    }
}

/* With `guesses`, zeros, addresses and single bytes count too. */
int mt_is_made_of_known(const mt_bytes *input, int guesses) {
    uint8_t ends[MT_MAX_BYTES + 2] = {1};
    for (int at = 0; at < input->length; at++)
        if (ends[at]) mark_pieces(input->at + at, input->length - at, guesses, ends + at);
    return ends[input->length];
}

/* A key has lost the zeros at its end, or gained some. */
static int derivation_of(const mt_bytes *key, mt_bytes *outer, mt_bytes *input) {
    uint8_t name[MT_MAX_BYTES + 1] = {0};
    int length = key->length;
    memcpy(name, key->at, (size_t)length);
    while (length > 0 && !name[length - 1]) length--;
    for (int most = length + 8; length > 0 && length <= most && length <= MT_MAX_BYTES; length++)
        if (mt_look_into_mac(name, length, outer, input)) return 1;
    return 0;
}

int mt_has_key(const mt_bytes *key) {
    mt_bytes outer, input;
    if (mt_has(MT_A_VALUE, MT_KEY_SORT, key->at, key->length)) return 1;
    if (!derivation_of(key, &outer, &input) || !mt_has_key(&outer)) return 0;
    if (mt_is_made_of_known(&input, 1)) return 1;
    mt_remark("derived", 0);
    return 0;
}
