#include "motetrace_ctp.h"

#if TOSH_DATA_LENGTH < 8 + MOTETRACE_MIN_PACKET
#error "the trace needs 20 bytes after CTP's header; TOSH_DATA_LENGTH must be at least 28"
#endif

/**
 * Sends the library's packets towards a root, and on a root queues them for the serial port.
 *
 * It takes one packet at a time and keeps it until the parent has acknowledged it. All later records
 * stay in the ring, which is so a flight recording while the route is down.
 */
module MotetraceCollectionP {
  provides interface MotetraceRelay as Relay;
  uses {
    interface Boot;
    interface MotetraceRoute as Route;
    interface Send;
    interface Receive;
    interface RootControl;
    interface CtpPacket;
    interface PacketAcknowledgements as Acks;
    interface Timer<TMilli>;
  }
}
implementation {
  enum {
    MOTETRACE_REST_PERIOD = 1024,
    MOTETRACE_WAIT_PERIOD = 256,
    // A little more than the library's turn, which may be counted on another clock.
    MOTETRACE_TURN = 61 * 1024UL / MOTETRACE_BUDGET + 3,
    // A turn is polled in equal steps, since what a reset has left need not wait for one.
    MOTETRACE_STEPS = MOTETRACE_TURN / MOTETRACE_WAIT_PERIOD + 1,
    MOTETRACE_STEP = MOTETRACE_TURN / MOTETRACE_STEPS + 1
  };

  message_t packet;
  /** Of the payload that `packet` keeps, or 0. */
  uint8_t length;
  bool sending;
  /** Whether a poll gave way to CTP's queue, and is to be made up for once that is empty. */
  bool deferred;
  /** Until the next turn of the budget. */
  uint8_t stepsLeft;

  uint8_t room() {
    uint8_t most = call Send.maxPayloadLength();
    return most < MOTETRACE_MAX_PACKET ? most : MOTETRACE_MAX_PACKET;
  }

  void *payload() { return call Send.getPayload(&packet, MOTETRACE_MIN_PACKET); }

  /** Sends the kept packet again or a new one, if the budget allows. */
  void sendNext() {
    if (length == 0) {
      length = motetrace_next_packet(payload(), room());
    } else if (!motetrace_may_resend()) {
      return;
    }
    if (length != 0 && call Send.send(&packet, length) == SUCCESS) {
      // CTP finds duplicates by origin and number, so neighbours should not share an origin.
      uint8_t digest = (uint8_t)(TOS_NODE_ID + (TOS_NODE_ID >> 8) * 37);
      call CtpPacket.setOrigin(&packet, MOTETRACE_FIRST_ORIGIN + digest);
      sending = TRUE;
      stepsLeft = MOTETRACE_STEPS;
    }
  }

  task void poll() {
    uint16_t period = MOTETRACE_REST_PERIOD;
    deferred = FALSE;
    if (call RootControl.isRoot()) {
      signal Relay.due();
    } else if (call Route.works()) {
      deferred = sending || call Route.isBusy();
      if (!deferred) {
        sendNext();
      }
      if (stepsLeft != 0) {
        stepsLeft--;
        period = MOTETRACE_STEP;
      } else if (motetrace_is_pending()) {
        period = MOTETRACE_WAIT_PERIOD;
      }
    }
    call Timer.startOneShot(period);
  }

  event void Boot.booted() { post poll(); }

  event void Timer.fired() { post poll(); }

  event void Route.changed() { post poll(); }

  event void Route.idle() {
    if (deferred) {
      post poll();
    }
  }

  event void Send.sendDone(message_t *sent, error_t error) {
    sending = FALSE;
    // CTP reports success also when it gives up.
    if (error == SUCCESS && call Acks.wasAcked(sent)) {
      length = 0;
    }
  }

  event message_t *Receive.receive(message_t *received, void *bytes, uint8_t count) {
    // A root sends nothing, so its own buffer can hold one packet more.
    if (!motetrace_relay(bytes, count) && length == 0 && count <= room()) {
      memcpy(payload(), bytes, count);
      length = count;
    }
    signal Relay.due();
    return received;
  }

  command bool Relay.isBaseStation() { return call RootControl.isRoot(); }

  command void Relay.retry() {
    if (length != 0 && !sending && motetrace_relay(payload(), length)) {
      length = 0;
    }
  }
}
