includes IntMsg;

/** Node 1 sends one ping, and node 2 answers the first that it hears. */
module SensorM {
  provides interface StdControl;
  uses {
    interface Timer;
    interface Leds;
    interface SendMsg as SendPing;
    interface SendMsg as SendAck;
    interface ReceiveMsg as Ping;
    interface ReceiveMsg as Ack;
  }
}
implementation {
  TOS_Msg packet;
  bool answered;

  command result_t StdControl.init() { return call Leds.init(); }
  command result_t StdControl.stop() { return SUCCESS; }

  command result_t StdControl.start() {
    return TOS_LOCAL_ADDRESS == 1 ? call Timer.start(TIMER_ONE_SHOT, 1000) : SUCCESS;
  }

  event result_t Timer.fired() {
    ((IntMsg *)packet.data)->info = 42;
    return call SendPing.send(2, sizeof(IntMsg), &packet);
  }

  event TOS_MsgPtr Ping.receive(TOS_MsgPtr message) {
    IntMsg *ack = (IntMsg *)packet.data;
    if (TOS_LOCAL_ADDRESS != 2 || answered) return message;
    ack->src = 2;
    ack->dest = 1;
    answered = call SendAck.send(1, sizeof(IntMsg), &packet);
    return message;
  }

  event TOS_MsgPtr Ack.receive(TOS_MsgPtr message) {
    if (((IntMsg *)message->data)->dest == TOS_LOCAL_ADDRESS) call Leds.greenOn();
    return message;
  }

  event result_t SendPing.sendDone(TOS_MsgPtr message, result_t success) { return SUCCESS; }
  event result_t SendAck.sendDone(TOS_MsgPtr message, result_t success) { return SUCCESS; }
}
