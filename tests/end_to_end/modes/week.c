/* Sleeps, and after as many wake-ups as its node id says, traces far more than the ring holds. */
#include "link.h"

int main(void) {
    start();
    for (uint32_t round = 0;; round++) {
        MOTETRACE(woke, (round, u32, round));
        for (uint16_t burst = round % 8 == 7 ? 1000 : 0; burst > 0; burst--) MOTETRACE(work);
        for (uint16_t naps = motetrace_node_id(); naps > 0; naps--) {
            motetrace_sleep_t depth;
            do {
                sei();
                cli();
                depth = motetrace_deepest_sleep();
            } while (depth == MOTETRACE_NOT_YET);
            nap(depth == MOTETRACE_POWER_SAVE ? SLEEP_MODE_PWR_SAVE : SLEEP_MODE_IDLE);
        }
    }
}
