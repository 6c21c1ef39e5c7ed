#include "random.h"

#include <util/atomic.h>

static volatile uint8_t power_up_noise[16] __attribute__((section(".noinit")));
static uint16_t state;

void random_start(void) {
    for (uint8_t i = 0; i < sizeof power_up_noise; i++) state = state * 31 + power_up_noise[i];
    /* A xorshift generator never leaves 0. */
    if (state == 0) state = 1;
}

uint16_t random_between(uint16_t least, uint16_t most) {
    uint16_t drawn;
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
        state ^= state << 7;
        state ^= state >> 9;
        state ^= state << 8;
        drawn = state;
    }
    return least + (uint16_t)((uint32_t)drawn * (most - least + 1) >> 16);
}
