/** One client of the radio. Each has room for one packet, and they take turns in any order. */
generic module AMSenderP(am_id_t type) {
  provides interface AMSend;
  uses command bool isOn();
}
implementation {
  message_t *sending;
  bool isCancelled;

  void transmit() @happens(sending != NULL) {
    message_t *message = sending;
    error_t result = verify_transmit(message, call isOn(), isCancelled);
    sending = NULL;
    isCancelled = FALSE;
    signal AMSend.sendDone(message, result);
  }

  command error_t AMSend.send(am_addr_t destination, message_t *message, uint8_t length) {
    if (sending != NULL) return EBUSY;
    if (length > TOSH_DATA_LENGTH) return ESIZE;
    if (!call isOn()) return EOFF;
    verify_address_packet(message, destination, type, length);
    sending = message;
    return SUCCESS;
  }

  command error_t AMSend.cancel(message_t *message) {
    if (message != sending || verify_choose(2)) return FAIL;
    isCancelled = TRUE;
    return SUCCESS;
  }

  command uint8_t AMSend.maxPayloadLength() { return TOSH_DATA_LENGTH; }
  command void *AMSend.getPayload(message_t *message, uint8_t length) {
    return length <= TOSH_DATA_LENGTH ? message->data : NULL;
  }

  default event void AMSend.sendDone(message_t *message, error_t error) {}
}
