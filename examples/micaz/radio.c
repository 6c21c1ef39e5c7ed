/* The names are those of the CC2420's data sheet, SWRS041. */
#include "radio.h"

#include <avr/interrupt.h>
#include <avr/io.h>
#include <stddef.h>
#include <string.h>

#include "timer.h"

enum { SNOP = 0, SXOSCON = 1, SRXON = 3, STXONCCA = 5, SFLUSHRX = 8, SFLUSHTX = 9 };
enum { MDMCTRL1 = 0x12, SECCTRL0 = 0x19, IOCFG0 = 0x1C, TXFIFO = 0x3E, READ_RXFIFO = 0x7F };
enum { WRITE_PANID = 0xE8, PANID_BANK = 0x80 };
enum { TX_ACTIVE = 1 << 3, XOSC16M_STABLE = 1 << 6, CRC_OK = 1 << 7 };
enum { PAN = 0x22, BROADCAST = 0xFFFF, FCS_BYTES = 2 };

/* An IEEE 802.15.4 data frame with short addresses, within one PAN. */
#define DATA_FRAME 0x8841
typedef struct {
    uint16_t control;
    uint8_t sequence;
    uint16_t pan, to, from;
} header_t;

static uint16_t own_address;
static ticks_t time_on_air;

/* FIFOP has risen. It only ends the sleep. */
EMPTY_INTERRUPT(INT6_vect);

static uint8_t exchange(uint8_t byte) {
    SPDR = byte;
    loop_until_bit_is_set(SPSR, SPIF);
    return SPDR;
}

/* Gives the status from before the command. */
static uint8_t begin(uint8_t command) {
    PORTB &= ~_BV(PB0);
    return exchange(command);
}

static void end(void) { PORTB |= _BV(PB0); }

static void put(const void *bytes, uint8_t count) {
    for (const uint8_t *next = bytes; count; count--) exchange(*next++);
}

static uint8_t strobe(uint8_t command) {
    uint8_t status = begin(command);
    end();
    return status;
}

static void set(uint8_t address, uint16_t value) {
    begin(address);
    exchange(value >> 8);
    exchange(value);
    end();
}

static void read_rxfifo(uint8_t *bytes, uint8_t count) {
    begin(READ_RXFIFO);
    while (count--) *bytes++ = exchange(0);
    end();
}

void radio_start(uint16_t address) {
    own_address = address;
    PORTB |= _BV(PB0);
    DDRB |= _BV(PB0) | _BV(PB1) | _BV(PB2);
    SPCR = _BV(SPE) | _BV(MSTR);
    SPSR = _BV(SPI2X);
    DDRA |= _BV(PA5) | _BV(PA6);
    PORTA |= _BV(PA5); /* VREG_EN */
    timer_sleep(MICROSECONDS(600));
    PORTA |= _BV(PA6); /* RESETn */
    strobe(SXOSCON);
    while (!(strobe(SNOP) & XOSC16M_STABLE)) timer_sleep(MICROSECONDS(200));

    set(MDMCTRL1, 20 << 6); /* CORR_THR, as the data sheet demands */
    set(SECCTRL0, 0x01C4);  /* No RXFIFO_PROTECTION, since nothing is encrypted */
    set(IOCFG0, 127);       /* FIFOP_THR, so that FIFOP rises only for a whole frame */
    const uint16_t addresses[] = {PAN, address};
    begin(WRITE_PANID);
    exchange(PANID_BANK);
    put(addresses, sizeof addresses);
    end();

    EICRB |= _BV(ISC61) | _BV(ISC60);
    EIMSK |= _BV(INT6);
    strobe(SRXON);
}

void radio_load(uint16_t to, const void *payload, uint8_t length) {
    static uint8_t sequence;
    const header_t header = {DATA_FRAME, sequence++, PAN, to, own_address};
    uint8_t frame_length = sizeof header + length + FCS_BYTES;
    strobe(SFLUSHTX);
    begin(TXFIFO);
    exchange(frame_length);
    put(&header, sizeof header);
    put(payload, length);
    end();
    /* The turnaround takes the time of 6 bytes, and so do the preamble, SFD and length. */
    time_on_air = (12 + frame_length) * MICROSECONDS(4 * 32) / 4;
}

bool radio_send(void) {
    strobe(STXONCCA);
    if (!(strobe(SNOP) & TX_ACTIVE)) return false;
    timer_sleep(time_on_air);
    while (strobe(SNOP) & TX_ACTIVE) timer_sleep(MICROSECONDS(64));
    return true;
}

void radio_broadcast(const void *payload, uint8_t length) {
    radio_load(BROADCAST, payload, length);
    while (!radio_send()) timer_sleep(MICROSECONDS(320));
}

static bool fifo_is_high(void) { return bit_is_set(PINB, PB7); }

bool radio_has_frame(void) {
    /* The first read may lower FIFOP though a second frame waits. Bytes are of a whole frame if
       they were there both before and after a moment at which none was coming in. */
    return bit_is_set(PINE, PE6) || (fifo_is_high() && bit_is_clear(PIND, PD4) && fifo_is_high());
}

bool radio_receive(uint16_t *from, void *payload, uint8_t length) {
    uint8_t frame[sizeof(header_t) + RADIO_MAX_PAYLOAD + FCS_BYTES], frame_length;
    bool overflowed = !fifo_is_high();
    read_rxfifo(&frame_length, 1);
    if (overflowed || frame_length > sizeof frame) {
        /* Only a second flush is sure to release SFD. */
        strobe(SFLUSHRX);
        strobe(SFLUSHRX);
        return false;
    }
    read_rxfifo(frame, frame_length);
    if (frame_length != sizeof(header_t) + length + FCS_BYTES) return false;
    if (!(frame[frame_length - 1] & CRC_OK)) return false;
    memcpy(from, frame + offsetof(header_t, from), sizeof *from);
    memcpy(payload, frame + sizeof(header_t), length);
    return true;
}
