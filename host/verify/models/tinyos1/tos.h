/* The types and constants of TinyOS 1.x, with the packet of a Mica2. */
#ifndef TOS_H
#define TOS_H

#define NESC 113
#include "verify.h"

enum { FAIL, SUCCESS };

typedef uint8_t result_t __attribute__((combine(rcombine)));

result_t rcombine(result_t first, result_t second) {
  if (first == FAIL) return FAIL;
  return second;
}
#define rcombine3(a, b, c) rcombine(a, rcombine(b, c))
#define rcombine4(a, b, c, d) rcombine(a, rcombine3(b, c, d))
#define nmemcpy memcpy
#define nmemset memset

uint16_t TOS_LOCAL_ADDRESS;

enum { TIMER_REPEAT, TIMER_ONE_SHOT };
enum { TOS_BCAST_ADDR = 0xFFFF, TOS_UART_ADDR = 0x7E, TOS_DEFAULT_AM_GROUP = 0x7D, TOS_AM_GROUP = 0x7D };

#ifndef TOSH_DATA_LENGTH
#define TOSH_DATA_LENGTH 29
#endif
enum { DATA_LENGTH = TOSH_DATA_LENGTH, VERIFY_MAX_PAYLOAD = TOSH_DATA_LENGTH };

typedef struct TOS_Msg {
  uint16_t addr;
  uint8_t type, group, length;
  int8_t data[TOSH_DATA_LENGTH];
  uint16_t crc, strength;
  uint8_t ack;
  uint16_t time;
} TOS_Msg, *TOS_MsgPtr;

#endif
