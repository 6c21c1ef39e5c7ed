/* What SPIN sees of the model: one state, and the steps from it. */
#ifndef MT_WORLD_H
#define MT_WORLD_H

#include <stdint.h>

#include "sizes.h"

enum { MT_LOSS, MT_DUPLICATION, MT_CORRUPTION, MT_CRASH, MT_REBOOT, MT_CAPTURE, MT_FAULTS };

/* All that changes. A node's memory, a packet and the intruder's knowledge stand here as the numbers
 * that mt_intern gives them: equal numbers mean equal bytes, so nothing is lost. */
typedef struct {
    uint32_t node[MT_NODES];
    uint32_t link[MT_LINKS][MT_SLOTS];
    uint32_t knowledge;
    uint32_t captured, crashed;
    /* How many lines of an ordered protocol have come up. */
    uint8_t reached;
    uint8_t injected;
    uint8_t spent[MT_FAULTS];
    /* Whose step a fair run waits for. */
    uint32_t turn;
} mt_world;

/* How many steps lead on from this state. It changes nothing that SPIN tracks. */
int mt_steps(const mt_world *world);

/* Takes one of them, and gives the facts that hold after it. */
int mt_take(mt_world *world, int step);

#endif
