/* What the intruder sends: packets that it has stored, and those that it can build. */
#include "runtime.h"

/* An address that no node can have. */
#define STRANGER 0xFFFE

/* Runs the annotation's expression for a field on this node. One that goes wrong leaves the field as it is. */
static void compute(const mt_field *field, mt_packet *packet, int is_forging) {
    jmp_buf way_out, *outer = mt_way_out;
    const int top = mt_top, atomic = mt_atomic, tracing = mt_tracing, node = mt_here;
    mt_bytes value;
    mt_way_out = &way_out;
    mt_forging = is_forging;
    if (!setjmp(way_out)) {
        V result = mt_observe(field->function, packet->payload, field->form == MT_FILLED ? packet->payload : NULL);
        mt_number(result, 8, &value);
        if (field->form == MT_COMPUTED) mt_put_field(field, packet->payload, value.at, value.length);
    }
    mt_way_out = outer;
    mt_forging = mt_line = 0;
    mt_atomic = atomic;
    mt_tracing = tracing;
    mt_unwind(top);
    mt_visit(node);
}

static void clear(const mt_field *field, mt_packet *packet) {
    memset(packet->payload + field->offset, 0, (size_t)field->size);
}

static void compare(const mt_field *fields, int count, const mt_packet *packet) {
    static uint8_t has_agreed[256];
    mt_bytes key;
    for (const mt_field *field = fields; field < fields + count; field += 1 + field->inner) {
        int index = (int)(field - mt_fields);
        if (field->form == MT_PLAIN || field->form == MT_CONSTANT || has_agreed[index]) continue;
        mt_packet copy = *packet;
        uint8_t *at = copy.payload + field->offset;
        if (field->form == MT_SEALED) {
            if (mt_open(at, field->size, &key, at)) compare(field + 1, field->inner, &copy);
            continue;
        }
        clear(field, &copy);
        compute(field, &copy, 0);
        has_agreed[index] = !memcmp(at, packet->payload + field->offset, (size_t)field->size);
        mt_remark(has_agreed[index] ? "agrees" : "disagrees", index);
    }
}

/* If the annotation computed a field otherwise than the code, the intruder would be too weak. */
void mt_compare_computed(const mt_packet *packet) {
    for (const mt_message *message = mt_messages; message->name; message++)
        if (mt_is_a(message, packet)) compare(&mt_fields[message->first_field], message->fields, packet);
}

static void build(const mt_field *fields, int count, mt_packet *packet, int *mismatches);

static void put_known(const mt_field *field, mt_packet *packet, const mt_entry *entry) {
    if (field->form == MT_SEALED && entry->length != field->size) longjmp(*mt_way_out, MT_ABANDONED);
    mt_put_field(field, packet->payload, entry->at, entry->length);
}

static void build_sealed(const mt_field *field, mt_packet *packet, int *mismatches) {
    int keys = mt_count_known(MT_A_VALUE, MT_KEY_SORT), ciphers = mt_count_known(MT_A_CIPHER, MT_ANY_SORT);
    int choice = mt_choose(ciphers + keys + 1);
    clear(field, packet);
    if (choice < ciphers) {
        put_known(field, packet, mt_known(MT_A_CIPHER, MT_ANY_SORT, choice));
    } else if (choice < ciphers + keys) {
        const mt_entry *known = mt_known(MT_A_VALUE, MT_KEY_SORT, choice - ciphers);
        mt_bytes key = {known->length, {0}};
        memcpy(key.at, known->at, known->length);
        build(field + 1, field->inner, packet, mismatches);
        mt_seal(&key, packet->payload + field->offset, field->size);
    }
}

static void build(const mt_field *fields, int count, mt_packet *packet, int *mismatches) {
    mt_bytes value;
    for (const mt_field *field = fields; field < fields + count; field += 1 + field->inner) {
        if (field->form == MT_SEALED) {
            build_sealed(field, packet, mismatches);
        } else if (field->form == MT_PLAIN || field->form == MT_CONSTANT) {
            int learnt = field->form == MT_PLAIN ? mt_count_known(MT_A_VALUE, field->sort) : 0;
            int choice = mt_choose(field->count + learnt);
            if (choice < field->count) mt_number(mt_values[field->first + choice], 8, &value);
            if (choice < field->count) mt_put_field(field, packet->payload, value.at, value.length);
            else put_known(field, packet, mt_known(MT_A_VALUE, field->sort, choice - field->count));
        }
    }
    /* These come last, since they cover the others. */
    for (const mt_field *field = fields; field < fields + count; field += 1 + field->inner) {
        if (field->form != MT_COMPUTED && field->form != MT_FILLED) continue;
        int choice = *mismatches ? mt_choose(2 + mt_count_known(MT_A_TAG, field->sort)) : 0;
        *mismatches -= choice > 0;
        clear(field, packet);
        if (choice == 0) compute(field, packet, 1);
        if (choice > 1) put_known(field, packet, mt_known(MT_A_TAG, field->sort, choice - 2));
    }
}

static void inject(const char *verb, mt_packet *packet) {
    const int sender = mt_bound.spoofs_source ? mt_choose(MT_NODES + 1) : 0;
    packet->source = sender < MT_NODES ? mt_nodes[sender].id : STRANGER;
    packet->destination = mt_bound.spoofs_destination && mt_choose(2) ? MT_BROADCAST : mt_nodes[mt_here].id;
    if (mt_bound.injections != MT_UNLIMITED) mt_next.injected++;
    mt_show_packet(verb, -1, mt_here, packet);
    mt_receive(packet);
    mt_end_on_node();
}

static void recall(const mt_entry *stored, mt_packet *packet) {
    packet->type = stored->at[0];
    packet->length = (uint8_t)(stored->length - 1);
    memcpy(packet->payload, stored->at + 1, packet->length);
}

void mt_replay(int node) {
    mt_packet packet;
    memset(packet.payload, 0, MT_MAX_PAYLOAD);
    mt_visit(node);
    recall(mt_known(MT_STORED, 0, mt_choose(mt_count_known(MT_STORED, 0))), &packet);
    inject("replay", &packet);
}

void mt_forge(const mt_message *message, int node) {
    mt_packet packet;
    int mismatches = mt_bound.mismatches;
    /* The members that the annotation leaves out are zero, or as in a stored packet. */
    int altered = message->has_gaps ? mt_choose(1 + mt_count_known(MT_STORED, 0)) : 0;
    memset(packet.payload, 0, MT_MAX_PAYLOAD);
    if (altered) recall(mt_known(MT_STORED, 0, altered - 1), &packet);
    if (altered && packet.type != message->type) longjmp(*mt_way_out, MT_ABANDONED);
    packet.type = (uint8_t)message->type;
    packet.length = (uint8_t)mt_values[message->first_length + mt_choose(message->lengths)];
    mt_visit(node);
    build(&mt_fields[message->first_field], message->fields, &packet, &mismatches);
    memset(packet.payload + packet.length, 0, (size_t)(MT_MAX_PAYLOAD - packet.length));
    inject(altered ? "alter" : "forge", &packet);
}
