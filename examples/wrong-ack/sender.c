#include "link.h"

#define TRIES 3
#define PATIENCE MILLISECONDS(8)

static void send(const packet_t *packet) {
    radio_load(RECEIVER, packet, sizeof *packet);
    while (!radio_send()) {
        MOTETRACE(channel_busy);
        timer_sleep(backoff());
    }
    MOTETRACE(sent, (number, u16, packet->number));
}

static bool await_ack(uint16_t number) {
    ticks_t deadline = timer_now() + PATIENCE;
    while (timer_wait(radio_has_frame, deadline)) {
        MOTETRACE(reply);
        uint16_t from;
        ack_t ack;
        if (radio_receive(&from, &ack, sizeof ack) && ack.number == number) return true;
    }
    return false;
}

void run_sender(void) {
    for (uint16_t number = 1;; number++) {
        timer_sleep(random_between(MILLISECONDS(40), MILLISECONDS(120)));
        MOTETRACE(round);
        const packet_t packet = {number, sensor_read()};
        for (uint8_t tries = 0; tries < TRIES; tries++) {
            send(&packet);
            if (await_ack(number)) {
                MOTETRACE(delivered);
                break;
            }
            MOTETRACE(timeout);
            /* Two senders that have collided must not try again in step. */
            timer_sleep(backoff());
        }
    }
}
