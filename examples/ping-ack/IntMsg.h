enum { AM_PING = 1, AM_ACK };

typedef struct IntMsg {
  uint16_t info, src, dest;
} IntMsg;
