/* What runs on a node, and when: tasks, events and interrupts. */
#include "runtime.h"

#define MAX_ROUNDS 2000000
#define MAX_DEPTH 200
/* TinyOS 1.x keeps one of its eight slots free. */
#define QUEUE_OF_TINYOS_1 7

int mt_preemptions, mt_nesting, mt_rounds;
/* The interrupts that run, outermost first. Others can break into them, as into TinyOS's handlers. */
static const mt_hook *handlers[MT_HOOKS + 1];
static int depth;

typedef struct {
    int top, line, depth;
} mt_frame;

static inline mt_frame mt_enter(void) {
    /* A step that was abandoned has left its frames behind. */
    if (!mt_rounds++) depth = 0;
    if (mt_rounds > MAX_ROUNDS) mt_cut("endless");
    if (depth >= MAX_DEPTH) mt_cut("stack");
    return (mt_frame){mt_top, mt_line, depth++};
}

static inline void mt_leave(const mt_frame *frame) {
    if (mt_top != frame->top) mt_unwind(frame->top);
    if (frame->line && frame->line != mt_line) MT_SHOW("@back %d\n", frame->line);
    if (frame->line) mt_line = frame->line;
    depth = frame->depth;
}

static inline int mt_round(void) {
    if (++mt_rounds > MAX_ROUNDS) mt_cut("endless");
    return 1;
}

static inline V mt_at(int line) {
    if (mt_bound.between_statements) mt_between_statements();
    mt_line = line;
    MT_SHOW("@line %d\n", line);
    return 0;
}

static inline int mt_hold(void) { return mt_atomic++; }
static inline void mt_release(const int *before) { mt_atomic = *before; }

/* Ahead of anything else that an interrupt could notice. */
static inline V mt_point(void) {
    if (MT_HAS_INTERRUPTS && !mt_atomic) mt_preempt();
    return 0;
}

/* The application calls or posts this function. */
static inline V mt_act(int function) {
    mt_point();
    MT_SHOW("@act %d\n", function);
    return 0;
}

static inline V mt_post(int task) {
    mt_control *control = mt_controls(0);
    int is_refused = mt_bound.is_tinyos_1 ? control->queued == QUEUE_OF_TINYOS_1
                                          : memchr(control->queue, task + 1, control->queued) != NULL;
    if (!is_refused) mt_controls(1)->queue[control->queued++] = (uint8_t)(task + 1);
    /* SUCCESS is 1 in TinyOS 1.x, and 0 in 2.x. */
    return is_refused != mt_bound.is_tinyos_1;
}

void mt_run_task(void) {
    mt_control *control = mt_controls(1);
    int task = control->queue[0] - 1;
    memmove(control->queue, control->queue + 1, --control->queued);
    control->queue[control->queued] = 0;
    MT_SHOW("@task %d\n", mt_tasks[task]);
    mt_call(mt_tasks[task], 0, NULL);
}

static int firings(void) {
    const uint8_t *count = mt_controls(0)->firings;
    return count[0] | count[1] << 8;
}

static void set_firings(int count) {
    mt_controls(1)->firings[0] = (uint8_t)count;
    mt_controls(1)->firings[1] = (uint8_t)(count >> 8);
}

int mt_is_held(const mt_hook *hook) {
    return hook->is_timed && mt_bound.firings >= 0 && firings() >= mt_bound.firings;
}

int mt_enabled(const mt_hook *hook) {
    V argument = hook->argument;
    mt_atomic++;
    V is_enabled = mt_call(hook->guard, -1, &argument);
    mt_atomic--;
    return is_enabled != 0;
}

void mt_run_hook(const mt_hook *hook) {
    V argument = hook->argument;
    int is_interrupt = hook->kind == MT_INTERRUPTS;
    if (hook->is_timed && mt_bound.firings >= 0) set_firings(firings() + 1);
    MT_SHOW("@hook %d\n", hook->function);
    if (is_interrupt) handlers[mt_nesting++] = hook;
    mt_call(hook->function, -1, &argument);
    mt_nesting -= is_interrupt;
}

static int is_due(const mt_hook *hook, int kind) {
    for (int level = 0; level < mt_nesting; level++)
        if (handlers[level] == hook) return 0;
    return hook->kind == kind && !mt_is_held(hook) && mt_enabled(hook);
}

/* The early event, if the node can do nothing else. */
static const mt_hook *only_event(void) {
    const mt_hook *only = NULL;
    for (const mt_hook *hook = mt_hooks; hook->kind; hook++) {
        if (hook->kind == MT_BOOTS || !mt_enabled(hook)) continue;
        if (only || !hook->is_early) return NULL;
        only = hook;
    }
    return mt_controls(0)->queued ? NULL : only;
}

void mt_boot(int node) {
    mt_reset(node);
    MT_SHOW("@boot %d\n", node);
    for (const mt_hook *hook = mt_hooks; hook->kind; hook++)
        if (hook->kind == MT_BOOTS) mt_run_hook(hook);
    const mt_hook *early = only_event();
    if (early) mt_run_hook(early);
    mt_end_on_node();
}

static void resume(int line) {
    mt_line = line;
    MT_SHOW("@resume %d\n", line);
}

/* Lets handlers of this kind break in here, or not. They run to their end, so each is just a call. */
static void break_in(int kind) {
    for (const mt_hook *hook = mt_hooks; hook->kind && mt_preemptions < mt_bound.preemptions;) {
        if (!is_due(hook, kind) || !mt_choose(2)) {
            hook++;
            continue;
        }
        int line = mt_line;
        mt_preemptions++;
        MT_SHOW("@interrupt\n");
        mt_line = 0;
        mt_run_hook(hook);
        resume(line);
        hook = mt_hooks;
    }
}

void mt_preempt(void) {
    if (mt_line) break_in(MT_INTERRUPTS);
}

void mt_between_statements(void) {
    if (mt_atomic || mt_nesting || !mt_line) return;
    break_in(MT_HAPPENS);
    for (int link = 0; link < MT_REAL_LINKS && mt_preemptions < mt_bound.preemptions; link++) {
        if (mt_links[link][1] != mt_here || !mt_next.link[link][0] || !mt_listens() || !mt_choose(2)) continue;
        mt_packet packet;
        int line = mt_line;
        mt_preemptions++;
        MT_SHOW("@interrupt\n");
        mt_pop(link, &packet);
        mt_show_packet("deliver", mt_links[link][0], mt_here, &packet);
        mt_line = 0;
        mt_receive(&packet);
        resume(line);
    }
}

/* ---- What the models and the application can ask of the verifier. ---- */

static inline V mt_verify_assert(V condition) {
    if (!condition) mt_fail("assertion", 0, 0);
    return 0;
}

static inline V mt_verify_assume(V condition) {
    if (!condition) longjmp(*mt_way_out, MT_ABANDONED);
    return 0;
}

static inline V mt_verify_run_tasks(void) {
    while (mt_controls(0)->queued) mt_run_task();
    return 0;
}

static inline V mt_verify_time(void) {
    mt_remark("clock", mt_line);
    return 0;
}

static inline V mt_verify_choose(V count) { return mt_choose((int)count); }
static inline V mt_verify_address(void) { return mt_nodes[mt_here].id; }

static inline V mt_verify_reading(void) {
    return mt_values[mt_bound.first_reading + mt_choose(mt_bound.readings)];
}

static inline V mt_verify_random(void) {
    if (mt_bound.randoms) return mt_values[mt_bound.first_random + mt_choose(mt_bound.randoms)];
    if (mt_controls(0)->fresh == 255) mt_cut("fresh");
    return 0x4000 + 0x100 * mt_here + ++mt_controls(1)->fresh;
}
