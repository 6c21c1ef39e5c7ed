/* Overloads the link with one kind of record, and then leaves it to fall silent. The node id is
 * the kind: from 0 to 6 a trace point, and from 256 on so many bytes of text. */
#include <avr/interrupt.h>
#include <util/delay.h>

#include "motetrace.h"

#ifdef GPIOR1
#define MARK GPIOR1
#else
#define MARK OCDR
#endif

static const char bytes[] = "abcdefghijklmnopqrstuvwxyz012345";

static void emit(uint16_t kind) {
    switch (kind) {
    case 0: MOTETRACE(none); break;
    case 1: MOTETRACE((seven, info, none, long), (value, bytes(7), bytes)); break;
    case 2: MOTETRACE((eight, info, none, long), (value, bytes(8), bytes)); break;
    case 3: MOTETRACE(nine, (value, bytes(9), bytes)); break;
    case 4: MOTETRACE((nine, info, none, long), (value, bytes(9), bytes)); break;
    case 5: MOTETRACE(most, (value, bytes(32), bytes)); break;
    case 6: MOTETRACE((most, info, none, long), (value, bytes(32), bytes)); break;
    default: motetrace_write_text(bytes, (uint8_t)kind), motetrace_write_text("\n", 1);
    }
}

int main(void) {
    motetrace_init();
    sei();
    _delay_ms(20);
    MARK = 0;
    for (uint16_t count = 0; count < 1500; count++) {
        emit(motetrace_node_id());
        _delay_us(100);
    }
    motetrace_flush();
    MARK = 1;
    for (;;) {}
}
