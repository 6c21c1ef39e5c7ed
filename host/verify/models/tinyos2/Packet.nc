interface Packet {
  command void clear(message_t *message);
  command uint8_t payloadLength(message_t *message);
  command void setPayloadLength(message_t *message, uint8_t length);
  command uint8_t maxPayloadLength();
  command void *getPayload(message_t *message, uint8_t length);
}
