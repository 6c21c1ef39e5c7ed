/* A flight recorder's head goes round exactly once between two visits. The node id says when the
   last records of that lap interrupt the visit. */
#include "link.h"

static uint16_t seq;

static void count(uint8_t records) {
    for (; records > 0; records--, seq++) MOTETRACE(count, (seq, u16, seq));
}

ISR(TIMER3_COMPA_vect) {
    TCCR3B = 0;
    count(3);
    MOTETRACE(tick);
    MOTETRACE(tick);
}

int main(void) {
    start();
    spin(200);
    count(1);
    spin(400); /* That leaves a mark. */
    cli();
    count(47);
    spin(110); /* A visit is due. */
    OCR3A = 50 * motetrace_node_id();
    ETIMSK = _BV(OCIE3A);
    TCCR3B = _BV(CS30);
    sei();
    spin(800);
    motetrace_trigger();
    for (;;) spin(1);
}
