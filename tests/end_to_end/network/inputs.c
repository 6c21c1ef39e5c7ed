/* Marks what reaches it. Each byte on the UART is marked; after an `a` also the ADC's high bits, and
   after a `w` it reads none for 3 ms. Each edge on INT0 marks 100 and the pin's level. A boot marks
   200 and that level. */
#include "../boards/chip.h"
#include <util/delay.h>

#ifdef __AVR_ATmega328P__
#define LEVEL (PIND >> PD2 & 1)
#define USART0_RX_vect USART_RX_vect
#else
#define LEVEL (PIND >> PD0 & 1)
#endif

ISR(INT0_vect) {
    MARK = 100 + LEVEL;
    EICRA = LEVEL ? _BV(ISC01) : _BV(ISC01) | _BV(ISC00);
}

ISR(USART0_RX_vect) {
    if (bit_is_set(UCSR0A, DOR0)) MARK = '!';
    uint8_t byte = MARK = UDR0;
    if (byte == 'w') _delay_ms(3);
    if (byte != 'a') return;
    ADMUX = _BV(REFS0) | _BV(ADLAR) | 3;
    ADCSRA = _BV(ADEN) | _BV(ADSC);
    loop_until_bit_is_clear(ADCSRA, ADSC);
    MARK = ADCH;
}

int main(void) {
    MARK = 200 + LEVEL;
    UCSR0B = _BV(RXEN0) | _BV(RXCIE0);
    EICRA = _BV(ISC01) | _BV(ISC00);
    EIMSK = _BV(INT0);
    for (;;) nap(SLEEP_MODE_IDLE);
}
