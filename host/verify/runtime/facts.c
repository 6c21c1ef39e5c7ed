/* The facts that the objective speaks of. One that is an event holds in the state after its step. */
#include "runtime.h"

#define MAX_COMBINATIONS 1024

static int is_about(const mt_fact *fact, int node) { return fact->node < 0 || fact->node == node; }

void mt_called(int fact) {
    int bit = fact - mt_goal->first_fact;
    if (bit >= 0 && bit < mt_goal->facts && is_about(&mt_facts[fact], mt_here)) mt_next_facts |= 1 << bit;
}

void mt_note_packet(int kind, const mt_packet *packet) {
    for (int bit = 0; bit < mt_goal->facts; bit++) {
        const mt_fact *fact = &mt_facts[mt_goal->first_fact + bit];
        if (fact->kind != kind || !is_about(fact, mt_here) || !mt_is_a(&mt_messages[fact->subject], packet)) continue;
        mt_walk walk;
        mt_begin_walk(&walk, &mt_messages[fact->subject], packet);
        while (mt_next_field(&walk)) continue;
        if (!fact->datum.function || mt_observe(fact->datum.function, walk.payload, NULL)) mt_next_facts |= 1 << bit;
    }
}

static int holds(const mt_fact *fact) {
    switch (fact->kind) {
    case MT_STATE: return mt_observe(fact->datum.function, NULL, NULL) != 0;
    case MT_KNOWS:
    case MT_KNOWS_FIELD: return mt_knows(fact);
    case MT_IS_CAPTURED: return mt_next.captured >> fact->node & 1;
    case MT_IS_CRASHED: return mt_next.crashed >> fact->node & 1;
    default: return 0;
    }
}

/* From these, the host tells whether the objective had anything to check. */
static void note_combination(int facts) {
    static int known[MAX_COMBINATIONS], count;
    int index = 0;
    while (index < count && known[index] != facts) index++;
    if (index < count) return;
    if (count == MAX_COMBINATIONS) mt_remark("varied", 0);
    else printf("@combination %d\n", known[count++] = facts);
}

/* Adds those of the new state. Gives 0 if the annotation assumes that there is no such state. */
int mt_settle_facts(void) {
    mt_visit(mt_here);
    for (const int *assumption = mt_assumptions; *assumption; assumption++)
        if (!mt_observe(*assumption, NULL, NULL)) return 0;
    for (int bit = 0; bit < mt_goal->facts; bit++) mt_next_facts |= holds(&mt_facts[mt_goal->first_fact + bit]) << bit;
    note_combination(mt_next_facts);
    return 1;
}
