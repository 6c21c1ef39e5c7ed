interface SendMsg {
  command result_t send(uint16_t destination, uint8_t length, TOS_MsgPtr message);
  event result_t sendDone(TOS_MsgPtr message, result_t success);
}
