#include "../micaz/micaz.h"
#include "link.h"

static PROBED void acknowledge(uint16_t to, uint16_t number) {
    radio_load(to, &number, sizeof number);
    /* If the channel is busy, the sender will ask again. */
    if (radio_send()) MOTETRACE(ack_sent);
}

void run_receiver(void) {
    uint16_t last_number = 0;
    for (;;) {
        MOTETRACE(listen);
        while (!timer_wait(radio_has_frame, timer_now() + MILLISECONDS(250))) continue;
        MOTETRACE(received);
        uint16_t from;
        packet_t packet;
        if (!radio_receive(&from, &packet, sizeof packet)) {
            MOTETRACE(damaged);
            continue;
        }
        if (packet.number != last_number) {
            MOTETRACE(stored, (reading, u16, packet.reading));
            last_number = packet.number;
        } else {
            MOTETRACE(duplicate);
        }
        acknowledge(from, packet.number);
    }
}
