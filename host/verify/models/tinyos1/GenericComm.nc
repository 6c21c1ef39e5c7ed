/** The radio. A packet leaves some time after `send`, with what its buffer holds then. */
module GenericComm {
  provides interface StdControl as Control;
  provides interface SendMsg[uint8_t type];
  provides interface ReceiveMsg[uint8_t type];
  uses event result_t sendDone();
}
implementation {
  bool on;
  TOS_MsgPtr sending;
  TOS_Msg first;
  /* The buffer that the radio owns. It has none while a handler does. */
  TOS_MsgPtr spare = &first;

  void transmit() @happens(sending != NULL) {
    TOS_MsgPtr message = sending;
    bool isWired = message->addr == TOS_UART_ADDR;
    sending = NULL;
    if (on && !isWired) verify_send(message->addr, message->type, message->data, message->length);
    signal SendMsg.sendDone[message->type](message, on || isWired);
    signal sendDone();
  }

  void arrive() @receives(on && spare != NULL) {
    TOS_MsgPtr message = spare, returned;
    verify_header_t header;
    spare = NULL;
    verify_reserve(NULL);
    verify_receive(&header, message->data);
    message->addr = header.destination;
    message->type = header.type;
    message->group = TOS_AM_GROUP;
    message->length = header.length;
    message->crc = 1;
    returned = signal ReceiveMsg.receive[header.type](message);
    /* What is left in the buffer would only tell equal states apart. */
    spare = memset(returned != NULL ? returned : message, 0, sizeof *message);
    verify_reserve(spare->data);
  }

  command result_t Control.init() { return SUCCESS; }

  command result_t Control.start() {
    on = TRUE;
    return SUCCESS;
  }

  command result_t Control.stop() {
    on = FALSE;
    return SUCCESS;
  }

  command result_t SendMsg.send[uint8_t type](uint16_t destination, uint8_t length, TOS_MsgPtr message) {
    if (sending != NULL || length > TOSH_DATA_LENGTH) return FAIL;
    message->addr = destination;
    message->type = type;
    message->group = TOS_AM_GROUP;
    message->length = length;
    sending = message;
    return SUCCESS;
  }

  default event result_t sendDone() { return SUCCESS; }
  default event result_t SendMsg.sendDone[uint8_t type](TOS_MsgPtr message, result_t success) { return SUCCESS; }
  default event TOS_MsgPtr ReceiveMsg.receive[uint8_t type](TOS_MsgPtr message) { return message; }
}
