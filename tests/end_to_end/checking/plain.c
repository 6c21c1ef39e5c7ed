/* With no trace points, it doubles 1 to 5 into `level`, and prints a line when that is 8. */
#include "../boards/chip.h"

volatile uint8_t level;

__attribute__((noinline, noclone)) uint8_t doubled(uint8_t x) {
    MARK = x;
    return 2 * x;
}

static void print(const char *text) {
    while (*text) {
        loop_until_bit_is_set(UCSR0A, UDRE0);
        UDR0 = *text++;
    }
}

int main(void) {
    UBRR0L = F_CPU / 16 / 57600 - 1;
    UCSR0B = _BV(TXEN0);
    for (uint8_t x = 1; x <= 5; x++) {
        level = doubled(x);
        if (level == 8) print("assert failed: line 42\n");
    }
    for (;;) nap(SLEEP_MODE_IDLE);
}
