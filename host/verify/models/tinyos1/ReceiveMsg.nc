interface ReceiveMsg {
  event TOS_MsgPtr receive(TOS_MsgPtr message);
}
