/* The fields of the messages that the annotation declares. */
#include "runtime.h"

/* Numbers of any size compare as the same eight bytes, lowest first. */
void mt_number(V value, int size, mt_bytes *bytes) {
    bytes->length = 8;
    for (int byte = 0; byte < 8; byte++) bytes->at[byte] = byte < size ? (uint8_t)((uint64_t)value >> 8 * byte) : 0;
}

static int place_of(const mt_field *field, int byte) {
    return field->offset + (field->is_big_endian ? field->size - 1 - byte : byte);
}

void mt_get_field(const mt_field *field, const uint8_t *payload, mt_bytes *value) {
    mt_number(0, 0, value);
    if (!field->is_number) value->length = field->size;
    for (int byte = 0; byte < field->size; byte++) value->at[byte] = payload[place_of(field, byte)];
}

void mt_put_field(const mt_field *field, uint8_t *payload, const uint8_t *value, int length) {
    for (int byte = 0; byte < field->size; byte++) payload[place_of(field, byte)] = byte < length ? value[byte] : 0;
}

void mt_begin_walk(mt_walk *walk, const mt_message *message, const mt_packet *packet) {
    walk->bare_end = walk->next = &mt_fields[message->first_field];
    walk->end = walk->next + message->fields;
    memcpy(walk->payload, packet->payload, sizeof walk->payload);
}

const mt_field *mt_next_field(mt_walk *walk) {
    mt_bytes key;
    if (walk->next == walk->end) return NULL;
    const mt_field *field = walk->next++;
    uint8_t *at = walk->payload + field->offset;
    if (field->form == MT_SEALED && !mt_open(at, field->size, &key, at) && field >= walk->bare_end)
        walk->bare_end = walk->next + field->inner;
    return field;
}

/* Sealed constants count too, as far as the packet is what it claims to be. */
int mt_is_a(const mt_message *message, const mt_packet *packet) {
    mt_bytes found, wanted;
    mt_walk walk;
    if (message->type != packet->type) return 0;
    mt_begin_walk(&walk, message, packet);
    for (const mt_field *field; (field = mt_next_field(&walk));) {
        if (field->form != MT_CONSTANT || field < walk.bare_end) continue;
        mt_get_field(field, walk.payload, &found);
        mt_number(mt_values[field->first], field->size, &wanted);
        if (field->offset + field->size > packet->length || memcmp(found.at, wanted.at, 8)) return 0;
    }
    return 1;
}

int mt_is_zero(const mt_bytes *value) {
    for (int byte = 0; byte < value->length; byte++)
        if (value->at[byte]) return 0;
    return 1;
}

static void show_value(const mt_bytes *value, int is_number, int is_node) {
    unsigned long long number = 0;
    for (int byte = 7; is_number && byte >= 0; byte--) number = number << 8 | value->at[byte];
    for (int node = 0; is_number && is_node && node < MT_NODES; node++) {
        if (mt_nodes[node].id != number) continue;
        printf("%s", mt_nodes[node].name);
        return;
    }
    if (is_number) printf("%llu", number);
    for (int byte = 0; !is_number && byte < value->length; byte++) printf(byte ? "%02x" : "#%02x", value->at[byte]);
}

/* `{` comes with the key of what is sealed, and `}` ends it. */
static void show_range(const mt_field *field, int count, uint8_t *payload, int length) {
    mt_bytes value;
    for (const mt_field *end = field + count; field < end; field += 1 + field->inner) {
        uint8_t *at = payload + field->offset;
        if (field->offset + field->size > length) continue;
        if (field->form == MT_SEALED && mt_open(at, field->size, &value, at)) {
            printf(" {%s=", field->name);
            show_value(&value, value.length == 8, 0);
            show_range(field + 1, field->inner, payload, length);
            printf(" }");
        } else {
            printf(" %s=", field->name);
            mt_get_field(field, payload, &value);
            show_value(&value, field->is_number, field->sort == MT_NODE_SORT);
        }
    }
}

void mt_show_fields(const mt_packet *packet) {
    mt_bytes payload = {packet->length, {0}};
    memcpy(payload.at, packet->payload, packet->length);
    for (const mt_message *message = mt_messages; message->name; message++) {
        if (!mt_is_a(message, packet)) continue;
        printf(" %s", message->name);
        if (packet->length != message->size) printf(" length=%d", packet->length);
        show_range(&mt_fields[message->first_field], message->fields, payload.at, packet->length);
        return;
    }
    printf(" packet type=%d payload=", packet->type);
    show_value(&payload, 0, 0);
}
