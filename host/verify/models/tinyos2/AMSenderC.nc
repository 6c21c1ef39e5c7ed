generic configuration AMSenderC(am_id_t type) {
  provides interface AMSend;
  provides interface Packet;
  provides interface AMPacket;
  provides interface PacketAcknowledgements as Acks;
}
implementation {
  components ActiveMessageC, new AMSenderP(type);
  AMSend = AMSenderP;
  Packet = ActiveMessageC;
  AMPacket = ActiveMessageC;
  Acks = ActiveMessageC;
  AMSenderP.isOn -> ActiveMessageC.isOn;
}
