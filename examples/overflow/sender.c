#include "../micaz/micaz.h"
#include "link.h"

#define PERIOD MILLISECONDS(20)
#define PATIENCE MILLISECONDS(6)

static packet_t packet;
static bool delivered = true;

static PROBED void handle_ack(uint16_t number) {
    if (number == packet.number) {
        MOTETRACE(delivered);
        delivered = true;
    } else {
        MOTETRACE(old_ack);
    }
}

static void read_reply(void) {
#ifdef FIXED
    uint8_t bytes[2];
#else
    char bytes[2]; /* The bug: a char is signed here, so it holds no more than 127. */
#endif
    uint16_t from;
    MOTETRACE(reply);
    if (radio_receive(&from, bytes, sizeof bytes)) handle_ack(256U * bytes[1] + bytes[0]);
}

static void send(void) {
    radio_load(RECEIVER, &packet, sizeof packet);
    while (!radio_send()) {
        MOTETRACE(channel_busy);
        timer_sleep(random_between(MICROSECONDS(300), MILLISECONDS(2)));
    }
    MOTETRACE(sent, (number, u16, packet.number));
}

static void await_ack(void) {
    ticks_t deadline = timer_now() + PATIENCE;
    while (!delivered && timer_wait(radio_has_frame, deadline)) read_reply();
    if (!delivered) MOTETRACE(timeout);
}

void run_sender(void) {
    /* So that the first packet after a reboot is unlikely to pass for a repeat. */
    packet.number = random_between(44, 75);
    for (ticks_t next = timer_now() + PERIOD / 2;; next += PERIOD) {
        timer_wait(NULL, next);
        MOTETRACE(round);
        if (delivered) {
            MOTETRACE(new_packet);
            packet.number++;
            packet.reading = sensor_read();
            delivered = false;
        } else {
            MOTETRACE(resend);
        }
        send();
        await_ack();
    }
}
