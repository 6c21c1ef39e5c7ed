/**
 * Keeps the library's time when trace points read Timer3, which counts the CPU's cycles.
 *
 * Its 16 bits can wrap within a long task, so the visits come from an interrupt. While that is
 * enabled, TinyOS sleeps no deeper than idle, in which the timer runs on.
 */
module MotetraceCycleClockP {
  provides interface MotetraceClock as Clock;
  uses interface Alarm<TThree, uint16_t>;
}
implementation {
  enum { MOTETRACE_PERIOD = 8192 };

  bool started, eager;

  command void Clock.wait(bool cabled) {
    atomic eager = cabled;
    if (!started) {
      started = TRUE;
      call Alarm.start(MOTETRACE_PERIOD);
    }
  }

  command void Clock.wake() {}

  async event void Alarm.fired() {
    motetrace_service();
    call Alarm.start(MOTETRACE_PERIOD);
    if (eager && motetrace_is_pending()) {
      signal Clock.due();
    }
  }
}
