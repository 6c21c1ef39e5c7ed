/* The mote's other work: beacons, and now and then the median of the latest samples. */
#pragma once

#include <stdint.h>

/* Both need interrupts to be off. */
void chores_start(void);
void chores_note(uint16_t sample);
