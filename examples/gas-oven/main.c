/* The controller of oven.lts on a MicaZ. Each action of the model is a trace point. */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>
#include <stdbool.h>

#include "motetrace.h"

/* The receiver raises PD0 for the mobile device's "on", and PD1 for its "off". */
#define FLAME_SENSOR PD2
#define VALVE PA0
/* The gas has so many ticks of 50 ms to ignite. */
#define IGNITION_TICKS 4

enum command { NONE, ON, OFF };

/* The media: it holds one command until the controller takes it. */
static volatile enum command pending;
static volatile uint8_t ticks;

ISR(INT0_vect) {
    if (pending != NONE) return;
    MOTETRACE(gon);
    pending = ON;
}

ISR(INT1_vect) {
    if (pending != NONE) return;
    MOTETRACE(goff);
    pending = OFF;
}

ISR(TIMER3_COMPA_vect) { ticks++; }

static void take_command(void) {
    if (pending == ON) {
        MOTETRACE(con);
    } else {
        MOTETRACE(coff);
    }
    pending = NONE;
}

static bool has_flame(void) { return bit_is_set(PIND, FLAME_SENSOR); }

static void open_valve(void) {
    MOTETRACE(von);
    PORTA |= _BV(VALVE);
}

static void close_valve(void) {
    MOTETRACE(voff);
    PORTA &= ~_BV(VALVE);
}

static bool ignites(void) {
    for (ticks = 0; ticks < IGNITION_TICKS && !has_flame();) sleep_mode();
    return has_flame();
}

static void burn(void) {
    open_valve();
    if (!ignites()) {
        MOTETRACE(noflame);
#ifdef FIXED
        close_valve();
#endif
        return;
    }
    MOTETRACE(flame);
    while (pending != OFF && has_flame()) sleep_mode();
    if (pending == OFF) {
        take_command();
    } else {
        MOTETRACE(noflame);
    }
    close_valve();
}

int main(void) {
    motetrace_init();
    DDRA = _BV(VALVE);
    EICRA = _BV(ISC01) | _BV(ISC00) | _BV(ISC11) | _BV(ISC10);
    EIMSK = _BV(INT0) | _BV(INT1);
    OCR3A = F_CPU / 1024 / 20 - 1;
    TCCR3B = _BV(WGM32) | _BV(CS32) | _BV(CS30);
    ETIMSK = _BV(OCIE3A);
    sei();
    for (;;) {
        while (pending == NONE) sleep_mode();
        bool is_on = pending == ON;
        take_command();
        if (is_on) burn();
    }
}
