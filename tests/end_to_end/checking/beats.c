/* Beats each 100 ms, from number 0 on.
 *
 * With SKIPS it leaves out beats 4, 5 and 6. With FLOODS it makes those while its ring is full.
 * With HALTS it stops for good after beat 11. */
#include "../boards/chip.h"
#include "motetrace.h"

static volatile uint8_t ticks;

ISR(COMPARE_vect) { ticks++; }

static void beat(uint16_t seq) { MOTETRACE(beat, (seq, u16, seq)); }

static void troubled_beat(uint16_t seq) {
#ifdef FLOODS
    cli();
    for (uint8_t n = 0; n < 100; n++) MOTETRACE(chatter);
#endif
#ifdef SKIPS
    (void)seq;
#else
    beat(seq);
#endif
    sei();
}

int main(void) {
    motetrace_init();
    COMPARE = F_CPU / 1024 / 100 - 1;
    MASK |= ON_COMPARE;
    START_CTC(7);
    for (uint16_t seq = 0;; seq++) {
        while (ticks < 10) nap(SLEEP_MODE_IDLE);
        ticks = 0;
#ifdef HALTS
        if (seq == 12) halt();
#endif
        if (seq >= 4 && seq <= 6) {
            troubled_beat(seq);
        } else {
            beat(seq);
        }
    }
}
