/* Each node's memory, with 16-bit addresses as on the AVR. Every access is checked against the
 * object that it is in, so the application cannot harm the verifier. */
#include "runtime.h"

#define STACK_END (MT_STATE_END + MT_STACK_BYTES)
#define STATE_BYTES (MT_STATE_END - MT_FIRST_ADDRESS)

/* How an integer lies in memory: its bytes, and these. */
enum { MT_SIGNED = 16, MT_BIG_ENDIAN = 32, MT_IN_MODEL = 64 };

int mt_here, mt_line, mt_atomic, mt_callers_how, mt_top = MT_STATE_END;
uint8_t *mt_memory;

static uint8_t memories[MT_NODES][STACK_END], first_memory[MT_STATE_END];
/* Which state each holds; 0 once it has changed. */
static uint32_t held[MT_NODES];
/* The bounds of the object at each address, or 0. A spare byte after each stands for its end. */
static uint16_t starts[0x10000], ends[0x10000];

static void claim(int start, int size) {
    for (int at = start; at <= start + size; at++) {
        starts[at] = (uint16_t)start;
        ends[at] = (uint16_t)(start + size);
    }
}

void mt_lay_out(void) {
    for (int object = 0; mt_objects[object][0]; object++) claim(mt_objects[object][0], mt_objects[object][1]);
    mt_memory = first_memory;
    mt_atomic = 1;
    mt_call(0, 0, NULL);
}

/* Ends the locals above `top`. */
void mt_unwind(int top) {
    while (mt_top > top) ends[--mt_top] = 0;
}

V mt_local(int size) {
    int start = mt_top;
    if (start + size + 1 > STACK_END) mt_cut("stack");
    claim(start, size);
    memset(mt_memory + start, 0, (size_t)size);
    mt_top += size + 1;
    return start;
}

/* Makes it the node that runs, as the state has it. Gives the one before. */
int mt_visit(int node) {
    int before = mt_here;
    size_t length;
    mt_memory = memories[mt_here = node];
    if (held[node] != mt_next.node[node]) {
        memcpy(mt_memory + MT_FIRST_ADDRESS, mt_blob(held[node] = mt_next.node[node], &length), STATE_BYTES);
    }
    return before;
}

void mt_reset(int node) {
    static uint8_t before[MT_STATE_END];
    const int is_reboot = mt_next.node[node] != 0;
    if (is_reboot) memcpy(before, (mt_visit(node), mt_memory), sizeof before);
    mt_memory = memories[mt_here = node];
    memcpy(mt_memory, first_memory, sizeof first_memory);
    for (const uint16_t(*object)[3] = mt_objects; is_reboot && **object; object++)
        if ((*object)[2]) memcpy(mt_memory + **object, before + **object, (*object)[1]);
    if (is_reboot) {
        const mt_control *counts = (const mt_control *)(before + MT_DATA_END);
        memcpy(mt_controls(1)->firings, counts->firings, sizeof counts->firings);
        mt_controls(1)->fresh = counts->fresh;
    }
    held[node] = 0;
}

/* Makes what the node has changed part of the state. */
void mt_commit(void) {
    if (!held[mt_here]) held[mt_here] = mt_intern(mt_memory + MT_FIRST_ADDRESS, STATE_BYTES);
    mt_next.node[mt_here] = held[mt_here];
}

mt_control *mt_controls(int will_change) {
    if (will_change) held[mt_here] = 0;
    return (mt_control *)(mt_memory + MT_DATA_END);
}

_Noreturn static void bad_pointer(uint16_t address, V last) {
    if (address < MT_FIRST_ADDRESS) mt_fail("null", address, 0);
    /* cppcheck-suppress arrayIndexOutOfBoundsCond ; it has 16 bits */
    mt_fail(ends[address] ? "beyond" : "wild", starts[address], last - starts[address]);
}

uint8_t *mt_span(V address, V size, int will_change) {
    address &= 0xFFFF;
    if (address + size > ends[address] && size > 0) bad_pointer((uint16_t)address, address + size - 1);
    if (will_change && address < MT_DATA_END) held[mt_here] = 0;
    return mt_memory + (size > 0 ? address : 0);
}

static inline V mt_offset(V address, V bytes) {
    V moved = address + bytes;
    if (moved > ends[address] || moved < starts[address] || !ends[address]) {
        if (bytes) bad_pointer((uint16_t)address, moved);
    }
    return moved;
}

static inline V mt_index(V index, V bound) {
    if (index < 0 || index >= bound) mt_fail("index", index, bound);
    return index;
}

void mt_check_owner(V address, V size) {
    const uint8_t *reserved = mt_controls(0)->reserved;
    V start = reserved[0] | reserved[1] << 8;
    if (start && address + size > start && address < start + MT_MAX_PAYLOAD) mt_fail("reserved", 0, 0);
}

static inline V mt_verify_reserve(V payload) {
    mt_controls(1)->reserved[0] = (uint8_t)payload;
    mt_controls(1)->reserved[1] = (uint8_t)(payload >> 8);
    return 0;
}

static inline uint8_t *reach(V address, V size, int how, int will_change) {
    if (!(how & MT_IN_MODEL) && mt_line && size > 0) mt_check_owner(address, size);
    return mt_span(address, size, will_change);
}

/* The AVR moves one byte at a time, and an interrupt can come between any two. */
static inline void before_byte(int how) {
    if (MT_HAS_INTERRUPTS && !(how & MT_IN_MODEL) && !mt_atomic) mt_preempt();
}

static inline V mt_extend(uint64_t value, int bits, int is_signed) {
    return is_signed ? (V)(value << (64 - bits)) >> (64 - bits) : (V)(value << (64 - bits) >> (64 - bits));
}

static inline V mt_load(V address, int how) {
    int size = how & 15;
    const uint8_t *at = reach(address, size, how, 0);
    uint64_t value = 0;
    for (int byte = 0; byte < size; byte++) {
        before_byte(how);
        value |= (uint64_t)at[byte] << 8 * (how & MT_BIG_ENDIAN ? size - 1 - byte : byte);
    }
    return mt_extend(value, 8 * size, how & MT_SIGNED);
}

static void show_written(V address, V size, int how) {
    if (address >= MT_DATA_END) return;
    if (how & MT_IN_MODEL) {
        printf("@changed\n");
        return;
    }
    printf("@wrote %d ", (int)address);
    for (int byte = 0; byte < size; byte++) printf("%02x", mt_memory[address + byte]);
    printf("\n");
}

static inline V mt_store(V address, int how, V value) {
    int size = how & 15;
    uint8_t *at = reach(address, size, how, 1);
    for (int byte = size - 1; byte >= 0; byte--) {
        before_byte(how);
        at[byte] = (uint8_t)((uint64_t)value >> 8 * (how & MT_BIG_ENDIAN ? size - 1 - byte : byte));
    }
    if (mt_tracing) show_written(address, size, how);
    return value;
}

/* `how` covers the bytes that the field touches, and `shift` bits of them are below it. */
static inline V mt_load_bits(V address, int how, int shift, int width) {
    return mt_extend((uint64_t)mt_load(address, how) >> shift, width, how & MT_SIGNED);
}

static inline V mt_store_bits(V address, int how, int shift, int width, V value) {
    uint64_t mask = (((uint64_t)1 << width) - 1) << shift;
    mt_store(address, how, (V)(((uint64_t)mt_load(address, how) & ~mask) | ((uint64_t)value << shift & mask)));
    return mt_extend((uint64_t)value, width, how & MT_SIGNED);
}

static inline V mt_memmove(V to, V from, V size, int how) {
    const uint8_t *source = reach(from, size, how, 0);
    uint8_t *target = reach(to, size, how, 1);
    int is_backward = to > from && to < from + size;
    for (V count = 0; count < size; count++) {
        V byte = is_backward ? size - 1 - count : count;
        before_byte(how);
        target[byte] = source[byte];
    }
    if (mt_tracing && size > 0) show_written(to, size, how);
    return to;
}

static inline V mt_memset(V to, V value, V size, int how) {
    uint8_t *target = reach(to, size, how, 1);
    for (V byte = 0; byte < size; byte++) {
        before_byte(how);
        target[byte] = (uint8_t)value;
    }
    if (mt_tracing && size > 0) show_written(to, size, how);
    return to;
}

/* Evaluates an expression of the annotation on this node, with a packet's payload at hand. */
V mt_observe(int function, const uint8_t *payload, uint8_t *changed) {
    int top = mt_top, tracing = mt_tracing, facts = mt_next_facts, node = mt_here;
    V address = payload ? mt_local(MT_MAX_PAYLOAD) : 0;
    /* The expression may look at it from any node. */
    for (int any = 0; payload && any < MT_NODES; any++) memcpy(memories[any] + address, payload, MT_MAX_PAYLOAD);
    mt_atomic++;
    mt_tracing = 0;
    V value = mt_call(function, 1, &address);
    if (changed) memcpy(changed, mt_memory + address, MT_MAX_PAYLOAD);
    mt_tracing = tracing;
    mt_next_facts = facts;
    mt_atomic--;
    mt_unwind(top);
    /* What it may have changed does not last. */
    mt_visit(node);
    return value;
}

void mt_read_datum(const mt_datum *datum, mt_bytes *value) {
    V given = mt_observe(datum->function, NULL, NULL);
    int how = datum->size | MT_IN_MODEL | (datum->is_big_endian ? MT_BIG_ENDIAN : 0);
    if (datum->is_number) {
        mt_number(datum->is_address ? mt_load(given + datum->offset, how) : given, datum->size, value);
    } else {
        value->length = datum->size;
        memcpy(value->at, mt_span(given + datum->offset, datum->size, 0), (size_t)datum->size);
    }
}
