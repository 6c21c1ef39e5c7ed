/* Stop-and-wait: a sender repeats each packet until the receiver has acknowledged its number. */
#pragma once

#include <stdint.h>

#define RECEIVER 0

/* An acknowledgement is the number alone. */
typedef struct {
    uint16_t number, reading;
} packet_t;

void run_sender(void);
void run_receiver(void);
