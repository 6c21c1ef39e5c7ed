generic configuration AMSenderC(am_id_t type) {
  provides interface AMSend;
  provides interface Packet;
  provides interface AMPacket;
}
implementation {
  components ActiveMessageC, new AMSenderP(type);
  AMSend = AMSenderP;
  Packet = ActiveMessageC;
  AMPacket = ActiveMessageC;
  AMSenderP.isOn -> ActiveMessageC.isOn;
}
