/** Time is abstract: a timer that runs can fire between any two steps. */
module TimerC {
  provides interface StdControl;
  provides interface Timer[uint8_t id];
}
implementation {
  enum { STOPPED, ONCE, PERIODIC };
  enum { TIMERS = uniqueCount("Timer") };
  uint8_t mode[TIMERS];

  void fire(uint8_t id) @each(TIMERS) @happens(mode[id] != STOPPED) @timed() {
    if (mode[id] == ONCE) mode[id] = STOPPED;
    signal Timer.fired[id]();
  }

  command result_t StdControl.init() { return SUCCESS; }
  command result_t StdControl.start() { return SUCCESS; }
  command result_t StdControl.stop() { return SUCCESS; }

  command result_t Timer.start[uint8_t id](char type, uint32_t interval) {
    if (id >= TIMERS || type > TIMER_ONE_SHOT) return FAIL;
    mode[id] = type == TIMER_REPEAT ? PERIODIC : ONCE;
    return SUCCESS;
  }

  command result_t Timer.stop[uint8_t id]() {
    if (id >= TIMERS || mode[id] == STOPPED) return FAIL;
    mode[id] = STOPPED;
    return SUCCESS;
  }

  default event result_t Timer.fired[uint8_t id]() { return SUCCESS; }
}
