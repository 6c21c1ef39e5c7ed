interface Receive {
  event message_t *receive(message_t *message, void *payload, uint8_t length);
}
