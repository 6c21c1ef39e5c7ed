/* Shows its variables ten times a second. It passes `idle` at each wake-up, `slow` each two seconds,
 * and `never` never. */
#include <stdbool.h>

#include "../boards/chip.h"
#include "motetrace.h"

static struct {
    int8_t gain;
    uint16_t period;
} settings = {1, 100};
static bool enabled;
static uint64_t wide;
static float ratio;
static uint16_t calls;

static void mix(uint8_t small, int32_t large, bool flag) {
    MOTETRACE(mixed, (small, u8, small), (large, i32, large), (flag, bool, flag));
}

static void count(void) {
    MOTETRACE(counted, (calls, u16, ++calls), (period, u16, settings.period));
    MOTETRACE_SAFE_POINT(idle);
}

static void restart(void) {
    cli();
    wdt_enable(WDTO_15MS);
    halt();
}

static void show(void) { motetrace_trigger(); }

#if MOTETRACE__POLLED
ISR(USART0_RX_vect) { motetrace_receive(UDR0); }

static void open_port(void) {
    UBRR0L = F_CPU / 16 / MOTETRACE_BAUD - 1;
    UCSR0B = _BV(TXEN0) | _BV(RXEN0) | _BV(RXCIE0);
}

static void serve_port(void) {
    for (int16_t next; (next = motetrace_next_byte()) >= 0; UDR0 = (uint8_t)next) {
        loop_until_bit_is_set(UCSR0A, UDRE0);
    }
}
#else
static void open_port(void) {}
static void serve_port(void) {}
#endif

static void report(uint16_t tick) {
    MOTETRACE(state, (tick, u16, tick), (period, u16, settings.period), (gain, i8, settings.gain),
              (enabled, bool, enabled), (wide, u64, wide), (ratio, f32, ratio));
    MOTETRACE((chat, info, chatter));
    MOTETRACE((remark, info, chatter, long), (calls, u16, calls));
    if (tick % 20 == 0) {
        MOTETRACE(slow);
        MOTETRACE_SAFE_POINT(slow);
    }
    if (motetrace_node_id() == 0xFFFF) MOTETRACE_SAFE_POINT(never);
}

int main(void) {
    MOTETRACE_VARIABLE(period, u16, settings.period);
    MOTETRACE_VARIABLE(gain, i8, settings.gain);
    MOTETRACE_VARIABLE(enabled, bool, enabled);
    MOTETRACE_VARIABLE(wide, u64, wide);
    MOTETRACE_VARIABLE(ratio, f32, ratio);
    MOTETRACE_HANDLER(mix, u8, i32, bool);
    MOTETRACE_HANDLER(count);
    MOTETRACE_HANDLER(restart);
    MOTETRACE_HANDLER(show);

    open_port();
    motetrace_init();
    wdt_disable();
    TCCR1B = _BV(CS11);
    uint32_t elapsed = 0;
    for (uint16_t tick = 1, last = 0;;) {
        cli();
        uint16_t now = TCNT1;
        nap(motetrace_deepest_sleep() == MOTETRACE_POWER_SAVE ? SLEEP_MODE_PWR_SAVE : SLEEP_MODE_IDLE);
        MOTETRACE_SAFE_POINT(idle);
        elapsed += (uint16_t)(now - last);
        last = now;
        if (elapsed >= F_CPU / 80) {
            elapsed -= F_CPU / 80;
            report(tick++);
        }
        serve_port();
    }
}
