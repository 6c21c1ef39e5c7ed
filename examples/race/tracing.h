/* TRACE as a trace point, as a printf with PRINTF, or as nothing with UNTRACED. */
#pragma once

#if defined(UNTRACED)

#define TRACE(name) ((void)0)
static inline void tracing_start(void) {}

#elif defined(PRINTF)

#include <avr/interrupt.h>
#include <avr/pgmspace.h>
#include <stdio.h>
#include <util/atomic.h>

/* This is printf at its cheapest: one word, into a buffer that an interrupt empties. */
#define TRACE(name) ATOMIC_BLOCK(ATOMIC_RESTORESTATE) { printf_P(PSTR(#name "\n")); }

static char buffer[256];
static volatile uint8_t head, tail;

ISR(USART0_UDRE_vect) {
    UDR0 = buffer[tail++];
    if (tail == head) {
        UCSR0B &= ~_BV(UDRIE0);
    }
}

static int put(char character, FILE *stream) {
    (void)stream;
    buffer[head++] = character;
    UCSR0B |= _BV(UDRIE0);
    return 0;
}

static inline void tracing_start(void) {
    static FILE uart = FDEV_SETUP_STREAM(put, NULL, _FDEV_SETUP_WRITE);
    stdout = &uart;
    UBRR0L = F_CPU / 16 / 57600 - 1;
    UCSR0B = _BV(TXEN0);
}

#else

#include "motetrace.h"

#define TRACE(name) MOTETRACE(name)
static inline void tracing_start(void) { motetrace_init(); }

#endif
