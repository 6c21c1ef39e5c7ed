/* Finds the steps from a state for SPIN, by running each action once for each way that its choices can go. */
#include <time.h>

#include "runtime.h"

#define MAX_CHOICES 4096
#define MAX_STEPS 30000
#define SLOTS_FOR_STEPS 65536
#define MAX_REMARKS 256
#define PROGRESS_MS 250

/* SPIN's count of states, and its way to end a search with its figures. */
extern double nstates;
extern void wrapup(void);

mt_world mt_next;
int mt_next_facts, mt_tracing, mt_most_faults;
const mt_objective *mt_goal;
jmp_buf *mt_way_out;

/* Those of the state that was asked about last. */
static mt_world origin;
static mt_outcome outcomes[MAX_STEPS + 1];
static long run_of[MAX_STEPS + 1], runs, shown_run = -1;
static int count = -1, is_replaying;
/* Which duties wait in that state, and which were held back by a bound. */
static uint8_t is_waiting[MT_DUTIES];
static int is_held_back;
static long long deadline;

static struct {
    int taken, of;
} choices[MAX_CHOICES];
static int choices_known, choices_made;

int mt_choose(int options) {
    if (options <= 0) longjmp(*mt_way_out, MT_ABANDONED);
    if (options == 1) return 0;
    if (choices_made == choices_known) {
        if (choices_known == MAX_CHOICES) mt_cut("choices");
        choices[choices_known].taken = 0;
        choices[choices_known++].of = options;
    }
    return choices[choices_made++].taken;
}

static int choose_afresh(void) {
    while (choices_known > 0 && ++choices[choices_known - 1].taken == choices[choices_known - 1].of) choices_known--;
    return choices_known > 0;
}

_Noreturn void mt_fail(const char *what, V first, V second) {
    if (runs == shown_run && !mt_forging)
        printf("@fail %s %d %lld %lld\n", what, mt_line, (long long)first, (long long)second);
    longjmp(*mt_way_out, MT_BROKEN);
}

void mt_remark(const char *what, int subject) {
    static struct {
        const char *what;
        int subject;
    } made[MAX_REMARKS];
    static int remarks;
    for (int index = 0; index < remarks; index++)
        if (made[index].what == what && made[index].subject == subject) return;
    printf("@remark %s %d\n", what, subject);
    if (remarks == MAX_REMARKS) return;
    made[remarks].what = what;
    made[remarks++].subject = subject;
}

/* A run that goes beyond what the verifier can follow. The search can no longer be complete. */
_Noreturn void mt_cut(const char *why) {
    mt_remark(why, mt_line);
    longjmp(*mt_way_out, MT_ABANDONED);
}

static long long milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static void watch_the_clock(void) {
    static long long last;
    static unsigned calls;
    if (calls++ % 16 || is_replaying) return;
    long long now = milliseconds();
    if (now - last < PROGRESS_MS && now < deadline) return;
    printf("@progress %.0f\n", nstates);
    fflush(stdout);
    if ((last = now) < deadline) return;
    mt_remark("time", 0);
    wrapup();
    exit(0);
}

static void keep(int duty) {
    static struct {
        unsigned round;
        int outcome;
    } slots[SLOTS_FOR_STEPS];
    static unsigned round;
    mt_outcome *added = &outcomes[count];
    round += count == 0;
    *added = (mt_outcome){mt_next, mt_next_facts | MT_BOOTED, mt_goal->is_live ? duty : 0};
    uint64_t slot = mt_hash(added, sizeof *added);
    for (; slots[slot %= SLOTS_FOR_STEPS].round == round; slot++)
        if (!memcmp(&outcomes[slots[slot].outcome], added, sizeof *added)) return;
    if (count == MAX_STEPS) {
        mt_remark("steps", 0);
        return;
    }
    slots[slot].round = round;
    slots[slot].outcome = count;
    run_of[count++] = runs;
}

void mt_hold_back(int duty) {
    is_waiting[duty] = 1;
    is_held_back = 1;
}

static void run(mt_action *action, int first, int second, int duty) {
    jmp_buf way_out;
    mt_way_out = &way_out;
    mt_next = origin;
    mt_next_facts = mt_line = mt_atomic = mt_preemptions = mt_nesting = mt_rounds = mt_outgoing = choices_made = 0;
    mt_tracing = ++runs == shown_run;
    switch (setjmp(way_out)) {
    case 0:
        action(first, second);
        if (!mt_can_inject() && !mt_asks_what_is_known()) mt_keep_only_pairs();
        if (!mt_can_inject() && !mt_goal->times_captures) mt_next.captured = 0;
        mt_note_secrets();
        mt_commit_knowledge();
        if (mt_settle_facts()) keep(duty);
        else if (duty != MT_NO_DUTY) is_held_back = 1;
        if (duty != MT_NO_DUTY) is_waiting[duty] = 1;
        break;
    case MT_BROKEN:
        if (!mt_goal->is_of_checks) {
            mt_remark("broken", mt_line);
            break;
        }
        mt_next = origin;
        mt_next_facts = MT_FAILED;
        keep(duty);
        break;
    case MT_BLOCKED:
        if (duty != MT_NO_DUTY) is_waiting[duty] = 1;
        break;
    default: break;
    }
    mt_tracing = mt_atomic = mt_nesting = mt_line = mt_rounds = 0;
    mt_unwind(MT_STATE_END);
}

void mt_try(mt_action *action, int first, int second, int duty) {
    jmp_buf *outer = mt_way_out;
    choices_known = 0;
    do {
        run(action, first, second, duty);
        watch_the_clock();
    } while (choose_afresh());
    mt_way_out = outer;
}

/* A run is fair if the turn goes round for ever. It passes a duty that is done, or that does not wait. */
static void pass_the_turn(void) {
    unsigned turn = origin.turn;
    while (turn < MT_DUTIES && !is_waiting[turn]) turn++;
    for (mt_outcome *it = outcomes; it < outcomes + count; it++) {
        it->world.turn = turn + (it->duty == (int)turn);
        if (it->world.turn < MT_DUTIES) continue;
        it->world.turn = 0;
        it->facts |= MT_FAIR;
    }
}

static void rest(int unused, int also_unused) {
    (void)unused, (void)also_unused;
    MT_SHOW("@rest\n");
}

static int setting(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text ? atoi(text) : otherwise;
}

static void start(void) {
    mt_goal = &mt_objectives[setting("MT_OBJECTIVE", 0)];
    mt_most_faults = setting("MT_MOST_FAULTS", MT_FAULTS * MT_UNLIMITED);
    deadline = milliseconds() + setting("MT_MILLISECONDS", INT32_MAX);
    if ((is_replaying = setting("MT_REPLAY", 0))) mt_load_collisions();
    mt_lay_out();
}

static void expand(void) {
    jmp_buf way_out;
    mt_way_out = &way_out;
    runs = count = is_held_back = 0;
    memset(is_waiting, 0, sizeof is_waiting);
    if (setjmp(way_out)) {
        /* Outside any step, only an initialiser or a model's guard can go wrong. */
        mt_remark("guard", mt_line);
        wrapup();
        exit(0);
    }
    if (!mt_goal) start();
    mt_try_all(&origin);
    /* A network with nothing left to do stays as it is. One that a bound has stopped would go on. */
    int goes_on = mt_goal->is_live ? memchr(is_waiting, 1, sizeof is_waiting) != NULL : count > 0 && !is_held_back;
    /* With no step at all, SPIN would repeat the last facts for ever. */
    if (origin.node[0] && (!goes_on || !count)) mt_try(rest, 0, 0, MT_NO_DUTY);
    if (mt_goal->is_live && is_held_back) mt_remark("held", 0);
    if (mt_goal->is_live) pass_the_turn();
}

int mt_steps(const mt_world *world) {
    if (count < 0 || memcmp(world, &origin, sizeof origin)) {
        origin = *world;
        if (is_replaying || (count = mt_unshelve(&origin, outcomes)) < 0) {
            expand();
            mt_shelve(&origin, outcomes, count);
        }
    }
    return count;
}

int mt_take(mt_world *world, int step) {
    mt_steps(world);
    if (is_replaying) {
        printf("@step\n");
        shown_run = run_of[step];
        expand();
        shown_run = -1;
        printf("@facts %d\n", outcomes[step].facts);
    }
    if (step == count - 1) mt_discard(&origin);
    *world = outcomes[step].world;
    return outcomes[step].facts;
}
