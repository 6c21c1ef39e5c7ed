/* Spans that nest, overlap, lose their exit to a full ring and to a reset, and never end. */
#include "../boards/chip.h"
#include "motetrace.h"

static const uint8_t head[2] = {0x00, 0x1E};

static void tidy(void) {
    MOTETRACE_ENTER(outer, (size, u8, 3));
    MOTETRACE_ENTER(inner);
    MOTETRACE(sample, (level, i16, -5), (volts, f32, 0.1f), (head, bytes(2), head), (node, u8, 9));
    MOTETRACE_EXIT(inner);
    MOTETRACE_EXIT(outer, (size, u8, 4));
    motetrace_flush();
    MOTETRACE_ENTER(first);
    MOTETRACE_ENTER(second);
    MOTETRACE_EXIT(first);
    MOTETRACE_EXIT(second);
    motetrace_write_text("=1+1\x1b[2J\n", 9);
    motetrace_flush();
}

static void flooded(void) {
    MOTETRACE_ENTER(flooded);
    cli();
    for (uint8_t n = 0; n < 100; n++) MOTETRACE(chatter);
    sei();
    motetrace_flush();
    MOTETRACE_EXIT(flooded);
}

int main(void) {
    motetrace_init();
    wdt_disable();
    sei();
    if (motetrace_reset_flags() & _BV(WDRF)) {
        MOTETRACE_ENTER(endless);
        for (;;) nap(SLEEP_MODE_IDLE);
    }
    tidy();
    flooded();
    MOTETRACE_ENTER(stuck);
    motetrace_flush();
    wdt_enable(WDTO_30MS);
    for (;;) {}
}
