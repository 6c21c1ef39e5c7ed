#include "message.h"

/** Starts the library, and cuts its byte stream into Active Messages. */
module MotetraceP {
  provides interface Init;
  uses {
    interface Boot;
    interface MotetraceClock as Clock;
    interface MotetraceLink as Link;
    interface MotetraceRelay as Relay;
    interface AMPacket;
    interface Packet;
#if MOTETRACE__STEERS
    interface Receive;
#endif
  }
}
implementation {
  // An application may use this type too, so the host also looks for the tag.
  enum { MOTETRACE_AM_TYPE = 0xE7, MOTETRACE_TAG = 'M' };

  message_t packet;
  bool sending;
  /** Whether the trace leaves here. A base station that stops being one first sends what it has. */
  bool cabled;

  command error_t Init.init() {
    *(volatile uint16_t *)&MOTETRACE_NODE_ID = TOS_NODE_ID;
    motetrace_init();
    return SUCCESS;
  }

  void sendNext() {
    uint8_t *payload = (uint8_t *)packet.data;
    uint8_t length = 1;
    int16_t next;
    while (length < TOSH_DATA_LENGTH && (next = motetrace_next_byte()) >= 0) {
      payload[length++] = (uint8_t)next;
    }
    if (length > 1) {
      payload[0] = MOTETRACE_TAG;
      call AMPacket.setDestination(&packet, AM_BROADCAST_ADDR);
      call AMPacket.setSource(&packet, motetrace_node_id());
      call AMPacket.setGroup(&packet, TOS_AM_GROUP);
      call AMPacket.setType(&packet, MOTETRACE_AM_TYPE);
      call Packet.setPayloadLength(&packet, length);
      sending = TRUE;
      call Link.send(&packet);
    }
  }

  task void drain() {
    call Clock.wake();
    cabled |= call Relay.isBaseStation();
    if (sending || !cabled) {
      motetrace_service();
    } else {
      call Relay.retry();
      sendNext();
      cabled = sending || call Relay.isBaseStation();
    }
    call Clock.wait(cabled);
  }

  event void Boot.booted() { post drain(); }

  async event void Clock.due() { post drain(); }

  event void Link.sendDone() {
    sending = FALSE;
    post drain();
  }

  event void Relay.due() { post drain(); }

#if MOTETRACE__STEERS
  event message_t *Receive.receive(message_t *message, void *payload, uint8_t length) {
    const uint8_t *bytes = (const uint8_t *)payload;
    uint8_t at;
    for (at = 1; at < length && at < TOSH_DATA_LENGTH && bytes[0] == MOTETRACE_TAG; at++) {
      motetrace_receive(bytes[at]);
    }
    post drain();
    return message;
  }
#endif

  default command bool Relay.isBaseStation() { return TRUE; }
  default command void Relay.retry() {}
}
