interface AMSend {
  command error_t send(am_addr_t destination, message_t *message, uint8_t length);
  command error_t cancel(message_t *message);
  command uint8_t maxPayloadLength();
  command void *getPayload(message_t *message, uint8_t length);
  event void sendDone(message_t *message, error_t error);
}
