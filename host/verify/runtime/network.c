/* The radio: a few slots on each link, in each direction. */
#include <stddef.h>

#include "runtime.h"

#define MAX_PACKETS 16

/* What the node has sent and received in this step. The rest of the world sees it afterwards. */
static struct {
    int kind;
    mt_packet packet;
} traffic[MAX_PACKETS];
int mt_outgoing;
static const mt_packet *incoming;

int mt_is_running(int node) { return !mt_nodes[node].is_hostile && !(mt_next.crashed >> node & 1); }

uint32_t mt_pack(const mt_packet *packet) {
    return mt_intern(packet, offsetof(mt_packet, payload) + packet->length);
}

void mt_unpack(uint32_t number, mt_packet *packet) {
    size_t length;
    const uint8_t *bytes = mt_blob(number, &length);
    memset(packet->payload, 0, MT_MAX_PAYLOAD);
    memcpy(packet, bytes, length);
}

void mt_show_packet(const char *verb, int from, int to, const mt_packet *packet) {
    if (!mt_tracing) return;
    printf("@packet %s %d %d %d %d", verb, from, to, packet->source, packet->destination);
    mt_show_fields(packet);
    printf("\n");
}

static mt_packet *add_traffic(int kind) {
    if (mt_outgoing == MAX_PACKETS) mt_cut("traffic");
    traffic[mt_outgoing].kind = kind;
    return &traffic[mt_outgoing++].packet;
}

static inline V mt_verify_send(V destination, V type, V payload, V length) {
    if (length > MT_MAX_PAYLOAD) mt_fail("index", length, MT_MAX_PAYLOAD + 1);
    if (length > 0) mt_check_owner(payload, length);
    mt_packet *packet = add_traffic(MT_SENT);
    packet->source = mt_nodes[mt_here].id;
    packet->destination = (uint16_t)destination;
    packet->type = (uint8_t)type;
    packet->length = (uint8_t)length;
    memset(packet->payload, 0, MT_MAX_PAYLOAD);
    memcpy(packet->payload, mt_span(payload, length, 0), (size_t)length);
    mt_show_packet("send", mt_here, -1, packet);
    return 0;
}

/* Fills a verify_header_t and a payload with what has arrived. */
static inline V mt_verify_receive(V header, V payload) {
    if (!incoming) mt_fail("assertion", 0, 0);
    memcpy(mt_span(header, offsetof(mt_packet, payload), 1), incoming, offsetof(mt_packet, payload));
    memcpy(mt_span(payload, incoming->length, 1), incoming->payload, incoming->length);
    return 0;
}

static const mt_hook *receiver(void) {
    for (const mt_hook *hook = mt_hooks; hook->kind; hook++)
        if (hook->kind == MT_RECEIVES && mt_enabled(hook)) return hook;
    return NULL;
}

int mt_listens(void) { return receiver() != NULL; }

void mt_receive(const mt_packet *packet) {
    const mt_hook *hook = receiver();
    if (!hook) return;
    *add_traffic(MT_RECEIVED) = *packet;
    incoming = packet;
    mt_run_hook(hook);
    incoming = NULL;
}

void mt_pop(int link, mt_packet *packet) {
    uint32_t *slots = mt_next.link[link];
    mt_unpack(slots[0], packet);
    memmove(slots, slots + 1, (MT_SLOTS - 1) * sizeof *slots);
    slots[MT_SLOTS - 1] = 0;
}

static void transmit(int sender, const mt_packet *packet) {
    uint32_t number = mt_pack(packet);
    for (int link = 0; link < MT_REAL_LINKS; link++) {
        int node = mt_links[link][1], slot = 0;
        if (mt_links[link][0] != sender || !mt_is_running(node)) continue;
        if (packet->destination != MT_BROADCAST && packet->destination != mt_nodes[node].id) continue;
        while (slot < MT_SLOTS && mt_next.link[link][slot]) slot++;
        if (slot == MT_SLOTS) {
            /* The sender waits, so that no packet goes missing unless a fault takes it. */
            mt_remark("full", link);
            longjmp(*mt_way_out, MT_BLOCKED);
        }
        mt_next.link[link][slot] = number;
        mt_visit(node);
        mt_compare_computed(packet);
    }
    mt_overhear(packet);
}

void mt_end_on_node(void) {
    int node = mt_here;
    mt_line = 0;
    mt_commit();
    if (mt_nodes[node].is_hostile) mt_outgoing = 0;
    for (int index = 0; index < mt_outgoing; index++) {
        mt_note_packet(traffic[index].kind, &traffic[index].packet);
        if (traffic[index].kind == MT_SENT) transmit(node, &traffic[index].packet);
        mt_visit(node);
    }
    mt_outgoing = 0;
    mt_take_keys(mt_next.captured >> node & 1 ? MT_OWN_KEY : MT_PUBLIC_KEY);
}
