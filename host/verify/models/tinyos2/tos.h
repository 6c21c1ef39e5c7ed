/* The types and constants of TinyOS 2.x, with the packet of a MicaZ. */
#ifndef TOS_H
#define TOS_H

#define NESC 140
#include "verify.h"

typedef nx_int8_t nx_bool;

enum { SUCCESS, FAIL, ESIZE, ECANCEL, EOFF, EBUSY, EINVAL, ERETRY, ERESERVE, EALREADY, ENOMEM, ENOACK, ETIMEOUT };
enum { ELAST = ETIMEOUT };

typedef uint8_t error_t @combine("ecombine");

error_t ecombine(error_t one, error_t other) {
  if (one != other) return FAIL;
  return one;
}

uint16_t TOS_NODE_ID;

typedef struct { int unused; } TSecond;
typedef struct { int unused; } TMilli;
typedef struct { int unused; } T32khz;
typedef struct { int unused; } TMicro;

enum { LEDS_LED0 = 1, LEDS_LED1 = 2, LEDS_LED2 = 4 };

typedef uint8_t am_id_t, am_group_t;
typedef uint16_t am_addr_t;
typedef nx_uint8_t nx_am_id_t, nx_am_group_t;
typedef nx_uint16_t nx_am_addr_t;

enum { AM_BROADCAST_ADDR = 0xFFFF, TOS_AM_GROUP = 0x22 };
#define TOS_BCAST_ADDR 0xFFFF

#ifndef TOSH_DATA_LENGTH
#define TOSH_DATA_LENGTH 28
#endif
enum { VERIFY_MAX_PAYLOAD = TOSH_DATA_LENGTH };

/* Only the payload is the application's to touch. */
typedef nx_struct message_t {
  nx_uint8_t length, type, group, wantsAck, wasAcked;
  nx_uint16_t source, destination;
  nx_uint8_t data[TOSH_DATA_LENGTH];
} message_t;

void verify_address_packet(message_t *message, am_addr_t destination, am_id_t type, uint8_t length) {
  message->source = TOS_NODE_ID;
  message->destination = destination;
  message->type = type;
  message->group = TOS_AM_GROUP;
  message->length = length;
}

/* Whether the packet arrives is decided later, so its acknowledgement can go either way. */
error_t verify_transmit(message_t *message, bool isOn, bool isCancelled) {
  if (isCancelled) return ECANCEL;
  if (!isOn) return EOFF;
  verify_send(message->destination, message->type, message->data, message->length);
  message->wasAcked = message->wantsAck && message->destination != AM_BROADCAST_ADDR && verify_choose(2);
  return SUCCESS;
}

/* Safe TinyOS's annotations. Each access is checked anyway. */
#define ONE
#define ONE_NOK
#define COUNT(count)
#define COUNT_NOK(count)
#define BND(first, end)
#define BND_NOK(first, end)
#define TCAST(type, value) ((type)(value))

#endif
