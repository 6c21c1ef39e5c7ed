/* Traces over a radio. The UART stands in for that, with each packet after its length. The low
   byte of the node id says what happens. */
#include "../boards/chip.h"
#include "motetrace.h"

enum { STEADY, FLOODS, LOSES_ITS_ROUTE, HANGS, TRIGGERS, RESENDS, RELAYS, KEEPS_TRIGGERING, HANGS_CUT_OFF };
/* In the high byte, for a base station that does the same. */
#define CABLED 0x8000

static volatile uint16_t now;
static uint16_t seq, chance = 1;

static uint8_t role(void) { return (uint8_t)motetrace_node_id(); }

static void count(void) {
    chance = chance * 25173 + 13849 + motetrace_node_id();
    if (chance >> 8 < 16) {
        MOTETRACE((wide, info, none, long), (seq, u16, seq), (a, u64, chance), (b, u32, ~0UL));
    } else if (chance >> 8 < 64) {
        MOTETRACE(seven, (seq, u16, seq), (a, u32, chance), (b, u8, 0));
    } else {
        MOTETRACE(count, (seq, u16, seq));
    }
    seq++;
}

/* Fifty times a second. */
ISR(TIMER3_COMPA_vect) {
    now++;
    if (role() == FLOODS || role() == RELAYS || now % 32 == 0 || now % 128 == 1) count();
    if (role() == KEEPS_TRIGGERING) motetrace_trigger();
    if (role() == TRIGGERS && now == 50 * 50) motetrace_trigger();
}

static void put(uint8_t byte) {
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = byte;
}

static void send(const uint8_t *packet, uint8_t length) {
    put(length);
    while (length--) put(*packet++);
}

/* Offers packets of each length, which count down to zero, until one finds no room. */
static void relay(void) {
    static uint8_t length = 1;
    uint8_t packet[MOTETRACE_MAX_PACKET];
    for (int16_t next; length <= MOTETRACE_MAX_PACKET || motetrace_is_pending();) {
        for (uint8_t at = 0; at < length && at < sizeof packet; at++) packet[at] = length - 1 - at;
        if (length <= MOTETRACE_MAX_PACKET && motetrace_relay(packet, length)) {
            length++;
        } else if ((next = motetrace_next_byte()) >= 0) {
            put((uint8_t)next);
        } else {
            break;
        }
    }
}

int main(void) {
    uint8_t packet[PAYLOAD], length = 0;
    UBRR0L = 1;
    UCSR0B = _BV(TXEN0);
    OCR3A = F_CPU / 8 / 50 - 1;
    TCCR3B = _BV(WGM32) | _BV(CS31);
    ETIMSK = _BV(OCIE3A);
    motetrace_init();
    motetrace_service();
    if (role() == TRIGGERS) count();
    wdt_disable();
    uint8_t was_reset = motetrace_reset_flags() & _BV(WDRF);
    for (;; nap(SLEEP_MODE_IDLE)) {
        cli();
        uint16_t seconds = now / 50;
        sei();
        if ((role() == HANGS || role() == HANGS_CUT_OFF) && seconds == 20 && !was_reset) {
            cli();
            for (uint8_t last = 0; last < 10; last++) count();
            wdt_enable(WDTO_2S);
            for (;;) sleep_mode();
        }
        if (role() == RELAYS) {
            relay();
        } else if (motetrace_node_id() & CABLED) {
            for (int16_t next; (next = motetrace_next_byte()) >= 0;) put((uint8_t)next);
        } else if (role() == RESENDS && length > 0) {
            if (motetrace_may_resend()) send(packet, length), length = 0;
        } else if (role() == HANGS_CUT_OFF && was_reset && seconds < 15) {
            continue;
        } else if (role() != LOSES_ITS_ROUTE || seconds < 5 || seconds >= 45) {
            if ((length = motetrace_next_packet(packet, PAYLOAD)) > 0) send(packet, length);
        }
    }
}
