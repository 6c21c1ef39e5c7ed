/* Random numbers, which start from what the RAM holds at power-up. */
#pragma once

#include <stdint.h>

void random_start(void);

/* From `least` to `most`, both included. */
uint16_t random_between(uint16_t least, uint16_t most);
