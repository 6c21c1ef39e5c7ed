/* Marks each side of a safe point, a trace point and one in a group. With -DBARE it has no safe point
 * and registers nothing. */
#include "../boards/chip.h"
#include "motetrace.h"

volatile uint64_t period;

void restart(void) { period = 0; }

int main(void) {
#ifndef BARE
    MOTETRACE_VARIABLE(period, u64, period);
    MOTETRACE_HANDLER(restart);
#endif
    motetrace_init();
    MARK = 0;
    MARK = 0;
#ifndef BARE
    MOTETRACE_SAFE_POINT(idle);
#endif
    MARK = 0;
    MOTETRACE(plain);
    MARK = 0;
    MOTETRACE((grouped, info, radio));
    MARK = 0;
    nap(SLEEP_MODE_IDLE);
    MARK = 1;
    for (;;) {
        nap(SLEEP_MODE_IDLE);
#ifndef BARE
        MOTETRACE_SAFE_POINT(idle);
#endif
    }
}
