/* What the translated application and the parts of the runtime know of each other. */
#ifndef MT_RUNTIME_H
#define MT_RUNTIME_H

#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "world.h"

/* Any integer or pointer of the application. */
typedef int64_t V;

#define MT_FIRST_ADDRESS 0x100
#define MT_STACK_BYTES 8192
#define MT_BROADCAST 0xFFFF
#define MT_UNLIMITED 255
#define MT_MAX_BYTES 255
#define MT_MAX_ROLES 12
/* What a local holds before it is set, and a function gives without `return`.
 * No integer of fewer than 8 bytes has this value. */
#define MT_UNSET ((V)0x5EED5EED5EED5EED)

/* Above the objective's own facts. */
enum { MT_BOOTED = 1 << 28, MT_FAIR = 1 << 29, MT_FAILED = 1 << 30 };

typedef struct {
    int length;
    uint8_t at[MT_MAX_BYTES + 1];
} mt_bytes;

typedef struct {
    uint16_t source, destination;
    uint8_t type, length;
    uint8_t payload[MT_MAX_BYTES + 1];
} mt_packet;

/* A node's scheduler and counters, which follow its variables in its memory. */
typedef struct {
    uint8_t queued, queue[MT_QUEUE], firings[2], fresh;
    /* The address of the payload that the radio is to fill next, or 0. */
    uint8_t reserved[2];
} mt_control;

#define MT_STATE_END (MT_DATA_END + (int)sizeof(mt_control))

/* ---- The tables that program.c has. Each ends with an entry of zeros. ---- */

typedef struct {
    const char *name;
    uint16_t id;
    /* The intruder's from the start, so that it does not run. */
    int is_hostile;
} mt_node;

enum { MT_BOOTS = 1, MT_HAPPENS, MT_INTERRUPTS, MT_RECEIVES };

typedef struct {
    int kind, function, guard, argument, is_early, is_timed;
} mt_hook;

/* A value that a function of the annotation gives, or a part of what it points to. */
typedef struct {
    int function, is_address, offset, size, is_number, is_big_endian;
} mt_datum;

enum { MT_OWN_KEY = 1, MT_PUBLIC_KEY, MT_PAIR };

typedef struct {
    int kind;
    mt_datum key, inverse;
} mt_key;

enum { MT_PLAIN, MT_CONSTANT, MT_COMPUTED, MT_FILLED, MT_SEALED };

typedef struct {
    const char *name;
    /* Fields of the same name have the same label. */
    int label, form, sort, offset, size, is_number, is_big_endian;
    /* Its own values in mt_values. */
    int first, count;
    int function;
    /* How many of the fields that follow are sealed in it. */
    int inner;
} mt_field;

typedef struct {
    const char *name;
    int type, size, first_field, fields, first_length, lengths, has_gaps;
    /* Whom the intruder may send it to, and after how many lines of the protocol. */
    uint32_t recipients;
    int line;
} mt_message;

enum { MT_STATE = 1, MT_CALLED, MT_SENT, MT_RECEIVED, MT_KNOWS, MT_KNOWS_FIELD, MT_IS_CAPTURED, MT_IS_CRASHED };

typedef struct {
    /* A node of -1 stands for any. For MT_KNOWS, the subject says whether earlier values count. */
    int kind, node, subject;
    mt_datum datum;
} mt_fact;

typedef struct {
    int first_fact, facts, is_live, is_of_checks;
    /* Whether it can tell when a node was captured. If not, the earliest capture stands for all. */
    int times_captures;
} mt_objective;

enum { MT_ENCRYPT, MT_DECRYPT, MT_MAC };
enum { MT_IGNORED = 1, MT_KEY, MT_DATA, MT_LENGTH, MT_OUT };

typedef struct {
    int operation, family, result_size, success, failure;
    struct {
        int role, is_address, size;
    } parameters[MT_MAX_ROLES + 1];
} mt_ideal;

typedef struct {
    int has_intruder, store, injections, mismatches, spoofs_source, spoofs_destination, is_ordered;
    int budget[MT_FAULTS];
    uint32_t targets[MT_FAULTS];
    int preemptions, firings, between_statements, checks_overflow, is_tinyos_1;
    int first_reading, readings, first_random, randoms;
} mt_bounds;

enum { MT_NODE_SORT, MT_KEY_SORT };

extern const mt_node mt_nodes[];
extern const uint8_t mt_links[][2];
/* The address and the size of each, and whether it outlasts a reboot. */
extern const uint16_t mt_objects[][3];
extern const int mt_tasks[], mt_assumptions[], mt_lines[];
extern const mt_hook mt_hooks[];
extern const mt_key mt_keys[];
extern const mt_field mt_fields[];
extern const mt_message mt_messages[];
extern const mt_fact mt_facts[];
extern const mt_objective mt_objectives[];
extern const V mt_values[];
extern const mt_bounds mt_bound;

/* Calls the function with this number. With a count of -1, it takes as many arguments as it has. */
V mt_call(int function, int count, const V *arguments);

/* ---- blobs.c ---- */

uint64_t mt_hash(const void *bytes, size_t length);
uint32_t mt_intern(const void *bytes, size_t length);
const uint8_t *mt_blob(uint32_t number, size_t *length);
/* A number that the caller may keep with a blob. */
uint32_t *mt_note_of(uint32_t number);

/* ---- shelf.c ---- */

/* Where a step leads. */
typedef struct {
    mt_world world;
    int facts, duty;
} mt_outcome;

void mt_shelve(const mt_world *origin, const mt_outcome *outcomes, int count);
/* Gives their count, or -1 if they are not there. */
int mt_unshelve(const mt_world *origin, mt_outcome *outcomes);
void mt_discard(const mt_world *origin);

/* ---- steps.c ---- */

/* The state that the step makes, and its facts. */
extern mt_world mt_next;
extern int mt_next_facts;
extern const mt_objective *mt_goal;
/* Where a step that cannot go on returns to. */
extern jmp_buf *mt_way_out;
enum { MT_ABANDONED = 1, MT_BROKEN, MT_BLOCKED };
/* Whether the step is being shown. */
extern int mt_tracing;
#define MT_SHOW(...) (mt_tracing ? (void)printf(__VA_ARGS__) : (void)0)

/* A duty is what a fair run cannot put off for ever: a node's tasks, one of its events, or a link. */
#define MT_DUTIES (MT_NODES * (1 + MT_HOOKS) + MT_LINKS)
#define MT_NO_DUTY (-1)
typedef void mt_action(int first, int second);
extern int mt_most_faults;

void mt_try(mt_action *action, int first, int second, int duty);
void mt_hold_back(int duty);
int mt_choose(int options);
_Noreturn void mt_fail(const char *what, V first, V second);
_Noreturn void mt_cut(const char *why);
/* Tells, once, of something that bears on the result. */
void mt_remark(const char *what, int subject);

/* ---- actions.c ---- */

void mt_try_all(const mt_world *world);

/* ---- memory.c ---- */

/* The node that runs, and its memory. */
extern int mt_here;
extern uint8_t *mt_memory;
/* The application's line that runs, or 0. */
extern int mt_line;
extern int mt_atomic, mt_top;
/* For memcpy and its like: whether a model calls them. */
extern int mt_callers_how;

void mt_lay_out(void);
void mt_unwind(int top);
int mt_visit(int node);
void mt_reset(int node);
void mt_check_owner(V address, V size);
void mt_commit(void);
mt_control *mt_controls(int will_change);
V mt_local(int size);
uint8_t *mt_span(V address, V size, int will_change);
V mt_observe(int function, const uint8_t *payload, uint8_t *changed);
void mt_read_datum(const mt_datum *datum, mt_bytes *value);

/* ---- mote.c ---- */

extern int mt_preemptions, mt_nesting, mt_rounds;

int mt_enabled(const mt_hook *hook);
int mt_is_held(const mt_hook *hook);
void mt_run_hook(const mt_hook *hook);
void mt_run_task(void);
void mt_boot(int node);
void mt_preempt(void);
void mt_between_statements(void);

/* ---- network.c ---- */

extern int mt_outgoing;

int mt_is_running(int node);
int mt_listens(void);
void mt_unpack(uint32_t number, mt_packet *packet);
uint32_t mt_pack(const mt_packet *packet);
void mt_show_packet(const char *verb, int from, int to, const mt_packet *packet);
void mt_pop(int link, mt_packet *packet);
void mt_receive(const mt_packet *packet);
void mt_end_on_node(void);

/* ---- messages.c ---- */

/* Goes through a packet's fields, and lays open each that is sealed as it comes to it. */
typedef struct {
    const mt_field *next, *end;
    /* The fields before this one are within one that should have been sealed, and is not. */
    const mt_field *bare_end;
    uint8_t payload[MT_MAX_PAYLOAD];
} mt_walk;

void mt_begin_walk(mt_walk *walk, const mt_message *message, const mt_packet *packet);
/* Gives NULL after the last. */
const mt_field *mt_next_field(mt_walk *walk);
void mt_number(V value, int size, mt_bytes *bytes);
void mt_get_field(const mt_field *field, const uint8_t *payload, mt_bytes *value);
void mt_put_field(const mt_field *field, uint8_t *payload, const uint8_t *value, int length);
int mt_is_a(const mt_message *message, const mt_packet *packet);
int mt_is_zero(const mt_bytes *value);
void mt_show_fields(const mt_packet *packet);

/* ---- crypto.c ---- */

extern int mt_forging;

void mt_load_collisions(void);
void mt_as_key(mt_bytes *key);
void mt_seal(const mt_bytes *key, uint8_t *data, int length);
int mt_open(const uint8_t *cipher, int length, mt_bytes *key, uint8_t *plain);
int mt_look_into_mac(const uint8_t *name, int length, mt_bytes *key, mt_bytes *input);
V mt_idealised(const mt_ideal *ideal, const V *arguments);

/* ---- derive.c ---- */

int mt_is_made_of_known(const mt_bytes *input, int guesses);
int mt_has_key(const mt_bytes *key);

/* ---- knowledge.c ---- */

enum { MT_A_PAIR, MT_A_VALUE, MT_A_CIPHER, MT_A_TAG, MT_RAW, MT_A_RUN, MT_A_SECRET, MT_A_PAST_SECRET, MT_STORED };
#define MT_ANY_SORT (-1)

typedef struct {
    uint8_t kind, sort, length, at[];
} mt_entry;

void mt_learn(int kind, int sort, const uint8_t *bytes, int length);
void mt_forget(const mt_entry *entry);
void mt_keep_only_pairs(void);
void mt_commit_knowledge(void);
/* The entry of that kind after `entry`, or with NULL the first. */
const mt_entry *mt_entry_after(const mt_entry *entry, int kind, int sort);
int mt_count_known(int kind, int sort);
const mt_entry *mt_known(int kind, int sort, int index);
int mt_has(int kind, int sort, const uint8_t *bytes, int length);
void mt_inverse(const mt_bytes *key, mt_bytes *inverse);

/* ---- eavesdrop.c, forge.c ---- */

int mt_can_inject(void);
int mt_asks_what_is_known(void);
void mt_take_keys(int kind);
void mt_overhear(const mt_packet *packet);
void mt_note_secrets(void);
int mt_knows(const mt_fact *fact);
void mt_forge(const mt_message *message, int node);
void mt_replay(int node);
void mt_compare_computed(const mt_packet *packet);

/* ---- facts.c ---- */

void mt_called(int fact);
void mt_note_packet(int kind, const mt_packet *packet);
int mt_settle_facts(void);

#endif
