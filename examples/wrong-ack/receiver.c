/* One thread takes packets in, and another acknowledges them. Two flags say whose turn it is. */
#include "link.h"
#include "threads.h"

#define PAUSE MICROSECONDS(500)
#define SILENCE MILLISECONDS(60)
#define ACKS_PER_MEASUREMENT 12
#define SETTLING_TIME MILLISECONDS(2)

static volatile bool message_received, ack_sent = true;
static volatile uint16_t from_node, packet_number;

static bool is_listeners_turn(void) { return ack_sent && !message_received; }
static bool is_ack_due(void) { return message_received && !ack_sent; }

static void take_packet(void) {
    static uint16_t last_numbers[SENDERS];
    uint16_t from;
    packet_t packet;
    if (!radio_receive(&from, &packet, sizeof packet) || from < 1 || from > SENDERS) return;
    MOTETRACE(received, (from, u8, from));
    from_node = from;
    packet_number = packet.number;
    if (packet.number == last_numbers[from - 1]) MOTETRACE(duplicate);
    last_numbers[from - 1] = packet.number;
    ack_sent = false;
    message_received = true;
}

static void listener(void) {
    for (;;) {
        thread_sleep(PAUSE);
        if (!thread_wait(is_listeners_turn, SILENCE)) continue;
        MOTETRACE(listen);
        if (thread_wait(radio_has_frame, SILENCE)) take_packet();
        else MOTETRACE(silence);
    }
}

static uint16_t battery(void) {
    static uint16_t reading;
    static uint8_t uses_left;
    if (uses_left == 0) {
        MOTETRACE(measure_battery);
        sensor_select(SENSOR_BANDGAP);
        thread_sleep(SETTLING_TIME);
        reading = sensor_read();
        sensor_select(SENSOR_LIGHT);
        uses_left = ACKS_PER_MEASUREMENT;
    }
    uses_left--;
    return reading;
}

static void end_turn(void) {
    ack_sent = true;
    message_received = false;
}

static void acknowledger(void) {
    for (;;) {
        if (!thread_wait(is_ack_due, SILENCE)) continue;
        MOTETRACE(ack_due);
#ifndef FIXED
        end_turn(); /* The bug: `battery` may sleep, and the listener then changes `from_node`. */
#endif
        ack_t ack;
        ack.battery = battery();
        ack.number = packet_number;
        MOTETRACE(send_ack, (to, u8, from_node));
        radio_load(from_node, &ack, sizeof ack);
#ifdef FIXED
        end_turn();
#endif
        while (!radio_send()) {
            MOTETRACE(ack_backoff);
            thread_sleep(backoff());
        }
        MOTETRACE(ack_sent);
    }
}

void run_receiver(void) { threads_run(listener, acknowledger); }
