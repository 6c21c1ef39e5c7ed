/* Each 100 ms it beats, works for a millisecond, and takes three samples. */
#include <util/delay.h>

#include "../boards/chip.h"
#include "motetrace.h"

#ifndef WORK_US
#define WORK_US 1000
#endif
#ifndef PERIOD_TICKS
#define PERIOD_TICKS 10
#endif

static volatile uint8_t ticks;

ISR(COMPARE_vect) { ticks++; }

int main(void) {
    motetrace_init();
    COMPARE = F_CPU / 1024 / 100 - 1;
    MASK |= ON_COMPARE;
    START_CTC(7);
    for (;;) {
        while (ticks < PERIOD_TICKS) nap(SLEEP_MODE_IDLE);
        ticks = 0;
        MOTETRACE(beat);
        /* No handler lengthens the span. */
        cli();
        MOTETRACE_ENTER(work);
        _delay_us(WORK_US);
        MOTETRACE_EXIT(work);
        sei();
        for (uint32_t number = 0; number < 3; number++) MOTETRACE(sample, (number, u32, number));
    }
}
