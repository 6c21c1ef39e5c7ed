/* What can happen next: a node's work, a delivery, a fault or a move of the intruder. */
#include "runtime.h"

static int may_strike(const mt_world *world, int fault, int node) {
    int spent = 0;
    for (int kind = 0; kind < MT_FAULTS; kind++) spent += world->spent[kind];
    return world->spent[fault] < mt_bound.budget[fault] && spent < mt_most_faults &&
           mt_bound.targets[fault] >> node & 1;
}

static void strike(int node, int fault);

static void boot_all(int unused, int also_unused) {
    /* Anyone can guess a key that was never set. */
    const uint8_t zeros[8] = {0};
    (void)unused, (void)also_unused;
    mt_learn(MT_A_VALUE, MT_KEY_SORT, zeros, sizeof zeros);
    for (int node = 0; node < MT_NODES; node++) {
        mt_preemptions = 0;
        if (!mt_nodes[node].is_hostile) {
            mt_boot(node);
        } else {
            /* It only comes by its keys. */
            int tracing = mt_tracing, facts = mt_next_facts;
            mt_tracing = 0;
            mt_next.captured |= 1u << node;
            mt_boot(node);
            mt_tracing = tracing;
            mt_next_facts = facts;
        }
    }
    for (int node = 0; node < MT_NODES && !mt_goal->times_captures; node++)
        if (!mt_nodes[node].is_hostile && may_strike(&mt_next, MT_CAPTURE, node) && mt_choose(2))
            strike(node, MT_CAPTURE);
}

static void run_task(int node, int unused) {
    (void)unused;
    mt_visit(node);
    MT_SHOW("@on %d\n", node);
    mt_run_task();
    mt_end_on_node();
}

static void run_hook(int node, int hook) {
    mt_visit(node);
    MT_SHOW("@on %d\n", node);
    mt_run_hook(&mt_hooks[hook]);
    mt_end_on_node();
}

/* With MT_FAULTS, nothing goes wrong. */
static void deliver(int link, int fault) {
    const char *verbs[] = {[MT_DUPLICATION] = "duplicate", [MT_CORRUPTION] = "corrupt", [MT_FAULTS] = "deliver"};
    mt_packet packet;
    if (fault == MT_DUPLICATION) mt_unpack(mt_next.link[link][0], &packet);
    else mt_pop(link, &packet);
    if (fault == MT_CORRUPTION) {
        int bit = mt_choose(8 * packet.length);
        packet.payload[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    if (fault != MT_FAULTS) mt_next.spent[fault]++;
    mt_visit(mt_links[link][1]);
    mt_show_packet(mt_listens() ? verbs[fault] : "miss", mt_links[link][0], mt_here, &packet);
    mt_receive(&packet);
    mt_end_on_node();
}

static void drop(int link, int is_fault) {
    mt_packet packet;
    mt_pop(link, &packet);
    mt_next.spent[MT_LOSS] += (uint8_t)is_fault;
    mt_show_packet(is_fault ? "lose" : "intercept", mt_links[link][0], mt_links[link][1], &packet);
}

static void strike(int node, int fault) {
    mt_next.spent[fault]++;
    MT_SHOW("@fault %d %d\n", node, fault);
    if (fault == MT_REBOOT) {
        mt_next.crashed &= ~(1u << node);
        mt_boot(node);
    } else if (fault == MT_CAPTURE) {
        mt_next.captured |= 1u << node;
        mt_visit(node);
        mt_take_keys(MT_OWN_KEY);
    } else {
        mt_next.crashed |= 1u << node;
        for (int link = 0; link < MT_REAL_LINKS; link++)
            if (mt_links[link][1] == node) memset(mt_next.link[link], 0, sizeof mt_next.link[link]);
    }
}

static void forge(int node, int message) { mt_forge(&mt_messages[message], node); }

static void replay(int node, int unused) {
    (void)unused;
    mt_replay(node);
}

/* Lets guards and counts look at the state that the steps start from. */
static void look(const mt_world *world, int node) {
    mt_next = *world;
    mt_visit(node);
}

static void own_work(const mt_world *world, int node, int duty) {
    look(world, node);
    if (mt_controls(0)->queued) mt_try(run_task, node, 0, duty);
    for (int hook = 0; mt_hooks[hook].kind; hook++) {
        if (mt_hooks[hook].kind != MT_HAPPENS && mt_hooks[hook].kind != MT_INTERRUPTS) continue;
        look(world, node);
        if (!mt_enabled(&mt_hooks[hook])) continue;
        if (mt_is_held(&mt_hooks[hook])) mt_hold_back(duty + 1 + hook);
        else mt_try(run_hook, node, hook, duty + 1 + hook);
    }
}

static void attacks(const mt_world *world, int node) {
    look(world, node);
    if (!mt_can_inject() || !mt_listens()) return;
    mt_try(replay, node, 0, MT_NO_DUTY);
    for (int index = 0; mt_messages[index].name; index++) {
        const mt_message *message = &mt_messages[index];
        if (message->recipients >> node & 1 && message->line <= world->reached) mt_try(forge, node, index, MT_NO_DUTY);
    }
}

/* The honest steps come first, so that of two counterexamples of one length the plainer is found. */
void mt_try_all(const mt_world *world) {
    const int duties_of_a_node = 1 + MT_HOOKS;
    if (!world->node[0]) {
        mt_try(boot_all, 0, 0, 0);
        return;
    }
    for (int node = 0; node < MT_NODES; node++)
        if (mt_next = *world, mt_is_running(node)) own_work(world, node, node * duties_of_a_node);
    for (int link = 0; link < MT_REAL_LINKS; link++)
        if (world->link[link][0]) mt_try(deliver, link, MT_FAULTS, MT_NODES * duties_of_a_node + link);
    for (int link = 0; link < MT_REAL_LINKS; link++) {
        if (!world->link[link][0]) continue;
        if (mt_bound.has_intruder) mt_try(drop, link, 0, MT_NO_DUTY);
        else if (may_strike(world, MT_LOSS, mt_links[link][1])) mt_try(drop, link, 1, MT_NO_DUTY);
        for (int fault = MT_DUPLICATION; fault <= MT_CORRUPTION; fault++)
            if (may_strike(world, fault, mt_links[link][1])) mt_try(deliver, link, fault, MT_NO_DUTY);
    }
    for (int node = 0; node < MT_NODES; node++) {
        int is_up = !(world->crashed >> node & 1), is_free = mt_goal->times_captures && !(world->captured >> node & 1);
        if (mt_nodes[node].is_hostile) continue;
        if (is_up && may_strike(world, MT_CRASH, node)) mt_try(strike, node, MT_CRASH, MT_NO_DUTY);
        if (may_strike(world, MT_REBOOT, node)) mt_try(strike, node, MT_REBOOT, MT_NO_DUTY);
        if (is_free && may_strike(world, MT_CAPTURE, node)) mt_try(strike, node, MT_CAPTURE, MT_NO_DUTY);
        if (is_up) attacks(world, node);
    }
}
