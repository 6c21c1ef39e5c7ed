/* Keeps a fast link busy with inline trace points, so that the handlers take their shortcuts. */
#define MOTETRACE_FORM inline

#include <avr/interrupt.h>
#include <avr/sleep.h>

#include "motetrace.h"

static volatile uint8_t count;

ISR(TIMER3_COMPA_vect) {
    MOTETRACE(sample, (count, u8, count), (zeros, u16, 0), (value, u32, 0xFE00FE01));
    if (++count == 60) {
        ETIMSK = 0;
    }
}

ISR(INT0_vect) { MOTETRACE((intruder, info, none, long), (value, u16, 0xFE00)); }

ISR(INT1_vect) {
    motetrace_begin_panic();
    MOTETRACE(panic);
    motetrace_flush();
    for (;;) {
        sleep_cpu();
    }
}

int main(void) {
    motetrace_init();
    OCR3A = 1800;
    TCCR3B = _BV(WGM32) | _BV(CS30);
    ETIMSK = _BV(OCIE3A);
    sleep_enable();
    sei();
    while (count < 60) {
        sleep_cpu();
    }
    OCDR = 0;
    for (;;) {
        sleep_cpu();
    }
}
