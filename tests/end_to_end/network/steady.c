/* One record each PERIOD milliseconds. */
#include "../boards/chip.h"
#include "motetrace.h"

ISR(TIMER3_COMPA_vect) { MOTETRACE(tick); }

int main(void) {
    OCR3A = F_CPU / 256 * PERIOD / 1000 - 1;
    TCCR3B = _BV(WGM32) | _BV(CS32);
    ETIMSK = _BV(OCIE3A);
    motetrace_init();
    for (;;) {
        cli();
        nap(SLEEP_MODE_IDLE);
    }
}
