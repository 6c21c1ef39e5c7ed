#include "timer.h"

#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>
#include <stddef.h>
#include <util/atomic.h>

/* It only ends the sleep. */
EMPTY_INTERRUPT(TIMER3_COMPA_vect);

void timer_start(void) {
    TCCR3B = _BV(CS31) | _BV(CS30);
    ETIMSK |= _BV(OCIE3A);
    sleep_enable();
}

ticks_t timer_now(void) {
    ticks_t now;
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) { now = TCNT3; }
    return now;
}

bool timer_has_passed(ticks_t deadline) { return (int16_t)(timer_now() - deadline) >= 0; }

bool timer_wait(condition_t condition, ticks_t deadline) {
    bool holds;
    cli();
    OCR3A = deadline;
    while (!(holds = condition && condition()) && !timer_has_passed(deadline)) {
        /* No interrupt comes between these two, so none is slept through. */
        sei();
        sleep_cpu();
        cli();
    }
    sei();
    return holds;
}

void timer_sleep(ticks_t duration) { timer_wait(NULL, timer_now() + duration); }
