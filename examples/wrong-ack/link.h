/* Senders repeat each packet until the receiver has acknowledged its number. */
#pragma once

#include <stdint.h>

#include "../micaz/micaz.h"

/* The senders are the nodes from 1 on. */
#define RECEIVER 0
#define SENDERS 4

typedef struct {
    uint16_t number, reading;
} packet_t;

typedef struct {
    uint16_t number;
    uint16_t battery; /* The receiver's, as a reading of the bandgap against it. */
} ack_t;

static inline ticks_t backoff(void) { return random_between(MICROSECONDS(300), MILLISECONDS(2)); }

void run_sender(void);
void run_receiver(void);
