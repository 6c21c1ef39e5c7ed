/**
 * Shares the serial stack between the application and the trace, so that neither sees the other.
 *
 * Their packets take turns, and one that must wait is held, not refused. The stack is on while the
 * application has started it, and otherwise only for a packet of the trace, since TinyOS sleeps no
 * deeper than idle while a UART is on. With steering it stays on from the first such packet.
 */
module MotetraceSerialP {
  provides {
    interface SplitControl;
    interface Send;
    interface MotetraceLink as Link;
  }
  uses {
    interface SplitControl as SubControl;
    interface Send as SubSend;
    interface StdControl as Receiver;
    interface Packet;
  }
}
implementation {
  // The application's macros reach into this file, so its constants have a prefix.
  enum { MOTETRACE_OFF, MOTETRACE_STARTING, MOTETRACE_ON, MOTETRACE_STOPPING };

  /** The state of the stack, and the one that the application sees. */
  uint8_t actual, apparent;
  /** The packet of each, until it has been sent. */
  message_t *application, *trace;
  uint8_t applicationLength;
  bool cancelled, busy, isTracesTurn;

  task void advance();

  void finish(error_t error) {
    message_t *packet = application;
    bool wasTraces = isTracesTurn;
    busy = FALSE;
    isTracesTurn = !isTracesTurn;
    if (wasTraces) {
      trace = NULL;
      signal Link.sendDone();
    } else {
      application = NULL;
      signal Send.sendDone(packet, error);
    }
    // After the signal, so that a next packet is here before the stack is turned off.
    post advance();
  }

  void transmit() {
    error_t error;
    if (application == NULL || trace == NULL) {
      isTracesTurn = application == NULL;
    }
    busy = TRUE;
    if (isTracesTurn) {
      error = call SubSend.send(trace, call Packet.payloadLength(trace));
    } else {
      error = cancelled ? ECANCEL : call SubSend.send(application, applicationLength);
    }
    if (error != SUCCESS) {
      finish(error);
    }
  }

  task void advance() {
    if (actual == MOTETRACE_OFF && (apparent == MOTETRACE_STARTING || trace != NULL)) {
      actual = MOTETRACE_STARTING;
      // With the UART off, this keeps the line from floating, which the host would read as bytes.
      PORTE |= 1 << PE1;
      call SubControl.start();
    } else if (actual == MOTETRACE_ON && apparent == MOTETRACE_STARTING) {
      apparent = MOTETRACE_ON;
      call Receiver.start();
      post advance();
      signal SplitControl.startDone(SUCCESS);
    } else if (actual == MOTETRACE_ON && !busy) {
      if (application != NULL || (trace != NULL && apparent != MOTETRACE_STOPPING)) {
        transmit();
#if MOTETRACE__STEERS
      } else if (apparent == MOTETRACE_STOPPING) {
        apparent = MOTETRACE_OFF;
        post advance();
        signal SplitControl.stopDone(SUCCESS);
#else
      } else if (apparent != MOTETRACE_ON) {
        actual = MOTETRACE_STOPPING;
        call SubControl.stop();
#endif
      }
    }
  }

  event void SubControl.startDone(error_t error) {
    actual = MOTETRACE_ON;
#if !MOTETRACE__STEERS
    // It stays off unless the application listens. Half a packet would hold up the next stop.
    call Receiver.stop();
#endif
    post advance();
  }

  event void SubControl.stopDone(error_t error) {
    actual = MOTETRACE_OFF;
    post advance();
    if (apparent == MOTETRACE_STOPPING) {
      apparent = MOTETRACE_OFF;
      signal SplitControl.stopDone(error);
    }
  }

  event void SubSend.sendDone(message_t *packet, error_t error) { finish(error); }

  command error_t SplitControl.start() {
    if (apparent == MOTETRACE_OFF) {
      apparent = MOTETRACE_STARTING;
      post advance();
    }
    return apparent == MOTETRACE_STARTING ? SUCCESS : apparent == MOTETRACE_ON ? EALREADY : EBUSY;
  }

  command error_t SplitControl.stop() {
    if (apparent == MOTETRACE_ON) {
      apparent = MOTETRACE_STOPPING;
      post advance();
    }
    return apparent == MOTETRACE_STOPPING ? SUCCESS : apparent == MOTETRACE_OFF ? EALREADY : EBUSY;
  }

  command error_t Send.send(message_t *packet, uint8_t length) {
    if (application != NULL) {
      return EBUSY;
    }
    if (apparent != MOTETRACE_ON) {
      return FAIL;
    }
    application = packet;
    applicationLength = length;
    cancelled = FALSE;
    post advance();
    return SUCCESS;
  }

  command error_t Send.cancel(message_t *packet) {
    if (application == NULL || packet != application) {
      return FAIL;
    }
    cancelled = TRUE;
    return busy && !isTracesTurn ? call SubSend.cancel(packet) : SUCCESS;
  }

  command uint8_t Send.maxPayloadLength() { return call SubSend.maxPayloadLength(); }

  command void *Send.getPayload(message_t *packet, uint8_t length) {
    return call SubSend.getPayload(packet, length);
  }

  command void Link.send(message_t *packet) {
    trace = packet;
    post advance();
  }

  default event void Link.sendDone() {}
  default event void SplitControl.startDone(error_t error) {}
  default event void SplitControl.stopDone(error_t error) {}
}
