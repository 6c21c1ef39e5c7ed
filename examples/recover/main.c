/* A node that takes a reading each 100 ms, and waits for ever when its sensor hangs. */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>
#include <stdbool.h>

#include "motetrace.h"

static volatile bool due;

/* The main loop passes no safe point while it is stuck, but this handler still runs. */
ISR(TIMER3_COMPA_vect) {
    due = true;
    MOTETRACE_SAFE_POINT(timer);
}

/* The sensor is a stand-in: it hangs when PD0 rises, until it is reset. */
static volatile bool sensor_hangs;

ISR(INT0_vect) { sensor_hangs = true; }

static void reset_sensor(void) {
    MOTETRACE(sensor_reset);
    sensor_hangs = false;
}

static uint16_t read_sensor(void) {
    while (sensor_hangs) sleep_mode(); /* The bug: this wait has no limit. */
    ADCSRA |= _BV(ADSC);
    loop_until_bit_is_clear(ADCSRA, ADSC);
    return ADC;
}

int main(void) {
    MOTETRACE_HANDLER(reset_sensor);
    motetrace_init();
    ADCSRA = _BV(ADEN) | _BV(ADPS2) | _BV(ADPS1);
    EICRA = _BV(ISC01) | _BV(ISC00);
    EIMSK = _BV(INT0);
    OCR3A = F_CPU / 1024 / 10 - 1;
    TCCR3B = _BV(WGM32) | _BV(CS32) | _BV(CS30);
    ETIMSK = _BV(OCIE3A);
    sei();
    for (;;) {
        while (!due) sleep_mode();
        uint16_t value = read_sensor();
        due = false;
        MOTETRACE(reading, (value, u16, value));
    }
}
