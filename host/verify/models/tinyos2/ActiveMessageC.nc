/** The radio. A packet leaves some time after `send`, with what its buffer holds then. */
module ActiveMessageC {
  provides interface SplitControl;
  provides interface AMSend[am_id_t type];
  provides interface Receive[am_id_t type];
  provides interface Packet;
  provides interface AMPacket;
  provides interface PacketAcknowledgements;
  provides command bool isOn();
}
implementation {
  enum { OFF, STARTING, ON, STOPPING };
  uint8_t power;
  message_t *sending;
  bool isCancelled;
  message_t first;
  /* The buffer that the radio owns. It has none while a handler does. */
  message_t *spare = &first;

  void started() @happens(power == STARTING) @early() {
    power = ON;
    signal SplitControl.startDone(SUCCESS);
  }

  void stopped() @happens(power == STOPPING) {
    power = OFF;
    signal SplitControl.stopDone(SUCCESS);
  }

  void transmit() @happens(sending != NULL) {
    message_t *message = sending;
    error_t result = verify_transmit(message, power == ON, isCancelled);
    sending = NULL;
    isCancelled = FALSE;
    signal AMSend.sendDone[message->type](message, result);
  }

  void arrive() @receives(power == ON && spare != NULL) {
    message_t *message = spare;
    verify_header_t header;
    spare = NULL;
    verify_reserve(NULL);
    verify_receive(&header, message->data);
    message->source = header.source;
    message->destination = header.destination;
    message->type = header.type;
    message->group = TOS_AM_GROUP;
    message->length = header.length;
    message = signal Receive.receive[header.type](message, message->data, header.length);
    /* What is left in the buffer would only tell equal states apart. */
    spare = memset(message, 0, sizeof *message);
    verify_reserve(spare->data);
  }

  command bool isOn() { return power == ON; }

  command error_t SplitControl.start() {
    if (power == ON) return EALREADY;
    if (power == STOPPING) return EBUSY;
    power = STARTING;
    return SUCCESS;
  }

  command error_t SplitControl.stop() {
    if (power == OFF) return EALREADY;
    if (power == STARTING) return EBUSY;
    power = STOPPING;
    return SUCCESS;
  }

  command error_t AMSend.send[am_id_t type](am_addr_t destination, message_t *message, uint8_t length) {
    if (length > TOSH_DATA_LENGTH) return ESIZE;
    if (power != ON) return EOFF;
    if (sending != NULL) return EBUSY;
    verify_address_packet(message, destination, type, length);
    sending = message;
    return SUCCESS;
  }

  command error_t AMSend.cancel[am_id_t type](message_t *message) {
    if (message != sending || verify_choose(2)) return FAIL;
    isCancelled = TRUE;
    return SUCCESS;
  }

  command uint8_t AMSend.maxPayloadLength[am_id_t type]() { return TOSH_DATA_LENGTH; }
  command void *AMSend.getPayload[am_id_t type](message_t *message, uint8_t length) {
    return call Packet.getPayload(message, length);
  }

  command void Packet.clear(message_t *message) { memset(message, 0, offsetof(message_t, data)); }
  command uint8_t Packet.payloadLength(message_t *message) { return message->length; }
  command void Packet.setPayloadLength(message_t *message, uint8_t length) { message->length = length; }
  command uint8_t Packet.maxPayloadLength() { return TOSH_DATA_LENGTH; }
  command void *Packet.getPayload(message_t *message, uint8_t length) {
    return length <= TOSH_DATA_LENGTH ? message->data : NULL;
  }

  command am_addr_t AMPacket.address() { return TOS_NODE_ID; }
  command am_group_t AMPacket.localGroup() { return TOS_AM_GROUP; }
  command bool AMPacket.isForMe(message_t *message) {
    return message->destination == TOS_NODE_ID || message->destination == AM_BROADCAST_ADDR;
  }
  command am_addr_t AMPacket.source(message_t *message) { return message->source; }
  command am_addr_t AMPacket.destination(message_t *message) { return message->destination; }
  command am_id_t AMPacket.type(message_t *message) { return message->type; }
  command am_group_t AMPacket.group(message_t *message) { return message->group; }
  command void AMPacket.setSource(message_t *message, am_addr_t source) { message->source = source; }
  command void AMPacket.setDestination(message_t *message, am_addr_t to) { message->destination = to; }
  command void AMPacket.setType(message_t *message, am_id_t type) { message->type = type; }
  command void AMPacket.setGroup(message_t *message, am_group_t group) { message->group = group; }

  async command error_t PacketAcknowledgements.requestAck(message_t *message) {
    message->wantsAck = TRUE;
    return SUCCESS;
  }
  async command error_t PacketAcknowledgements.noAck(message_t *message) {
    message->wantsAck = FALSE;
    return SUCCESS;
  }
  async command bool PacketAcknowledgements.wasAcked(message_t *message) { return message->wasAcked; }

  default event void SplitControl.startDone(error_t error) {}
  default event void SplitControl.stopDone(error_t error) {}
  default event void AMSend.sendDone[am_id_t type](message_t *message, error_t error) {}
  default event message_t *Receive.receive[am_id_t type](message_t *message, void *payload, uint8_t length) {
    return message;
  }
}
