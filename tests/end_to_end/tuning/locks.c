/* Overloads the link with one kind of record, and then leaves it to fall silent. The node id is
 * the kind: from 0 to 6 a trace point, and from 256 on so many bytes of text. */
#include "../modes/link.h"

static const char bytes[] = "abcdefghijklmnopqrstuvwxyz0123.\n";

static void emit(uint16_t kind) {
    switch (kind) {
    case 0: MOTETRACE(none); break;
    case 1: MOTETRACE((seven, info, none, long), (value, bytes(7), bytes)); break;
    case 2: MOTETRACE((eight, info, none, long), (value, bytes(8), bytes)); break;
    case 3: MOTETRACE(nine, (value, bytes(9), bytes)); break;
    case 4: MOTETRACE((nine, info, none, long), (value, bytes(9), bytes)); break;
    case 5: MOTETRACE(most, (value, bytes(32), bytes)); break;
    case 6: MOTETRACE((most, info, none, long), (value, bytes(32), bytes)); break;
    default: motetrace_write_text(bytes + 32 - (uint8_t)kind, (uint8_t)kind);
    }
}

#if MOTETRACE__WORD(CLOCK) == MOTETRACE__CLOCK_function
#ifndef CLOCK_CYCLES
#define CLOCK_CYCLES 6
#endif

/* It takes CLOCK_CYCLES, with its return. */
uint16_t motetrace_clock(void) {
    __builtin_avr_delay_cycles(CLOCK_CYCLES - 6);
    return TCNT1;
}
#endif

static void work(uint16_t rounds, uint8_t traces) {
    for (uint16_t round = 0; round < rounds; round++) {
        if (traces) emit(motetrace_node_id());
        if (MOTETRACE__WORD(COMPARE) == MOTETRACE__COMPARE_none && round % 64 == 0) motetrace_service();
        spin(1);
    }
}

int main(void) {
    TCCR1B = _BV(CS11);
    start();
    work(200, 0);
    MARK = 0;
    work(1000, 1);
    flush();
    MARK = 1;
    /* The library takes it that the chip has slept. A trace point notices that, and then the drain. */
    for (uint8_t traces = 1; MOTETRACE__WORD(CLOCK) == MOTETRACE__CLOCK_crystal; traces = !traces) {
        motetrace_sleep_t depth;
        do {
            cli();
            depth = motetrace_deepest_sleep();
            sei();
        } while (depth != MOTETRACE_POWER_SAVE);
        MARK = 2;
        work(1, traces);
        work(traces ? 500 : 2000, 0);
        MARK = 3;
    }
    for (;;) work(64, 0);
}
