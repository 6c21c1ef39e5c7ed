/* Sends a reading with each packet, and sometimes the one before. README.md tells the story. */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <stdlib.h>
#include <util/crc16.h>
#include <util/delay.h>

#include "tracing.h"

static uint8_t payload[128];
static volatile uint16_t reading;
static volatile uint8_t is_ready;

ISR(ADC_vect) {
    reading = ADC;
    is_ready = 1;
    TRACE(converted);
}

/* The radio's part is left out. */
__attribute__((noinline, noclone)) void broadcast(uint16_t checksum, uint16_t value) {
    PORTC = (uint8_t)(checksum ^ value);
}

static void report(uint8_t length) {
    is_ready = 0;
    ADCSRA |= _BV(ADSC);
    TRACE(convert);

    /* This fills the time that the conversion takes, unless the packet is short. */
    uint16_t checksum = 0xFFFF;
    for (uint8_t at = 0; at < length; at++) {
        checksum = _crc_ccitt_update(checksum, payload[at]);
    }
#ifdef FIXED
    while (!is_ready) {}
#endif
    broadcast(checksum, reading);
    TRACE(sent);
}

int main(void) {
    tracing_start();
    /* The first conversion takes longer than the others, so it is done here. */
    ADMUX = 1;
    ADCSRA = _BV(ADEN) | _BV(ADSC) | _BV(ADPS2) | _BV(ADPS1);
    loop_until_bit_is_clear(ADCSRA, ADSC);
    ADCSRA |= _BV(ADIF) | _BV(ADIE);
    sei();
    for (uint8_t count = 0; count < 100; count++) {
        _delay_ms(20);
        uint8_t length = (uint8_t)(32 + rand() % 96);
        payload[length - 1] = count;
        report(length);
    }
    for (;;) {}
}
