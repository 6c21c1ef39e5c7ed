includes Report;

/** A member of the cluster, its head, a forwarder or the base station, by its address. */
module SensorM {
  provides interface StdControl;
  uses {
    interface Timer;
    interface ADC;
    interface Leds;
    interface SendMsg[uint8_t type];
    interface ReceiveMsg as Hello;
    interface ReceiveMsg as Vote;
    interface ReceiveMsg as Data;
  }
}
implementation {
  uint16_t baseKey, upperKey, lowerKey;
  uint16_t reading;
  /* On the head: the member whose vote it waits for, and the report so far. */
  uint16_t asked;
  dataMsg report;
  /* On the base station. */
  uint16_t accepted;

  TOS_Msg packet;
  bool busy;

  void send(uint8_t type, uint16_t to, void *content, uint8_t length) {
    if (busy) return;
    memcpy(packet.data, content, length);
    busy = call SendMsg.send[type](to, length, &packet);
  }

  event result_t SendMsg.sendDone[uint8_t type](TOS_MsgPtr message, result_t success) {
    memset(&packet, 0, sizeof packet);
    busy = FALSE;
    return SUCCESS;
  }

  command result_t StdControl.init() {
    uint16_t me = TOS_LOCAL_ADDRESS;
    baseKey = baseKeyOf(me);
    if (me + T + 1 < BASE) upperKey = hopKeyOf(me);
    if (me > HEAD && me < BASE) lowerKey = hopKeyOf(me - T - 1);
    return call Leds.init();
  }

  command result_t StdControl.start() {
    return TOS_LOCAL_ADDRESS == HEAD ? call Timer.start(TIMER_ONE_SHOT, 1000) : SUCCESS;
  }

  command result_t StdControl.stop() { return SUCCESS; }

  /* ---- The cluster ---- */

  void askNext() {
    helloMsg hello = { HEAD };
    if (++asked < HEAD) {
      send(AM_HELLO, asked, &hello, sizeof hello);
    } else {
      report.forBase[T] = mac(baseKey, report.ev);
      report.forHop[T] = mac(upperKey, report.ev);
      send(AM_DATA, HEAD + 1, &report, sizeof report);
      memset(&report, 0, sizeof report);
    }
  }

  task void endorse() {
    voteMsg vote;
    atomic vote.ev = reading;
    if (TOS_LOCAL_ADDRESS == HEAD) {
      report.ev = vote.ev;
      askNext();
      return;
    }
    vote.src = TOS_LOCAL_ADDRESS;
    vote.forBase = mac(baseKey, vote.ev);
    vote.forHop = mac(upperKey, vote.ev);
    send(AM_VOTE, HEAD, &vote, sizeof vote);
  }

  event result_t Timer.fired() { return call ADC.getData(); }

  async event result_t ADC.dataReady(uint16_t data) {
    reading = data;
    return post endorse();
  }

  event TOS_MsgPtr Hello.receive(TOS_MsgPtr message) {
    if (TOS_LOCAL_ADDRESS < HEAD) call ADC.getData();
    return message;
  }

  event TOS_MsgPtr Vote.receive(TOS_MsgPtr message) {
    voteMsg *vote = (voteMsg *)message->data;
    if (asked == 0 || asked >= HEAD || vote->src != asked || vote->ev != report.ev) return message;
    report.forBase[asked - 1] = vote->forBase;
    report.forHop[asked - 1] = vote->forHop;
    askNext();
    return message;
  }

  /* ---- The path ---- */

  void forward(dataMsg *data) {
    if (data->forHop[0] != mac(lowerKey, data->ev)) return;
    memmove(data->forHop, data->forHop + 1, T * sizeof *data->forHop);
    data->forHop[T] = upperKey ? mac(upperKey, data->ev) : 0;
    send(AM_DATA, TOS_LOCAL_ADDRESS + 1, data, sizeof *data);
  }

#ifdef LAX
  enum { CHECKED = T };
#else
  enum { CHECKED = T + 1 };
#endif

  void accept(dataMsg *data) {
    uint8_t i;
    for (i = 0; i < CHECKED; i++)
      if (data->forBase[i] != mac(baseKeyOf(i + 1), data->ev)) return;
    accepted = data->ev;
    call Leds.greenOn();
  }

  event TOS_MsgPtr Data.receive(TOS_MsgPtr message) {
    if (TOS_LOCAL_ADDRESS == BASE) accept((dataMsg *)message->data);
    else if (TOS_LOCAL_ADDRESS > HEAD) forward((dataMsg *)message->data);
    return message;
  }
}
