/* The CC2420. It filters addresses and checks CRCs; acknowledgements are the application's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RADIO_MAX_PAYLOAD 16

/* Powers the chip up, and has it listen for this address. */
void radio_start(uint16_t address);

/* Puts a frame into the chip, in place of the last. */
void radio_load(uint16_t to, const void *payload, uint8_t length);

/* Sends that frame and waits for its end, or gives false if the channel is busy. */
bool radio_send(void);

/* Sends a frame to all, as soon as the channel is clear. */
void radio_broadcast(const void *payload, uint8_t length);

bool radio_has_frame(void);

/* Takes the frame that waits. Gives false if it is damaged, or its payload has another length. */
bool radio_receive(uint16_t *from, void *payload, uint8_t length);
