/* Its main loop waits for a flag that nothing sets. Only an interrupt still passes a safe point. */
#include "../boards/chip.h"
#include "motetrace.h"

static volatile uint8_t ready;

ISR(TIMER3_OVF_vect) { MOTETRACE_SAFE_POINT(timer); }

int main(void) {
    MOTETRACE_VARIABLE(ready, u8, ready);
    motetrace_init();
    TCCR3B = _BV(CS31);
    ETIMSK = _BV(TOIE3);
    while (!ready) nap(SLEEP_MODE_IDLE);
    MOTETRACE(recovered);
    for (;;) nap(SLEEP_MODE_IDLE);
}
