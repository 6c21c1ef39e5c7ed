/** Time is abstract: a timer that runs can fire between any two steps, and the clock stands at 0. */
generic module TimerMilliC() {
  provides interface Timer<TMilli>;
}
implementation {
  enum { STOPPED, ONCE, PERIODIC };
  uint8_t mode;

  void fire() @happens(mode != STOPPED) @timed() {
    if (mode == ONCE) mode = STOPPED;
    signal Timer.fired();
  }

  command void Timer.startPeriodic(uint32_t period) { mode = PERIODIC; }
  command void Timer.startOneShot(uint32_t delay) { mode = ONCE; }
  command void Timer.startPeriodicAt(uint32_t base, uint32_t period) { mode = PERIODIC; }
  command void Timer.startOneShotAt(uint32_t base, uint32_t delay) { mode = ONCE; }
  command void Timer.stop() { mode = STOPPED; }
  command bool Timer.isRunning() { return mode != STOPPED; }
  command bool Timer.isOneShot() { return mode != PERIODIC; }
  command uint32_t Timer.getNow() { return verify_time(); }
  command uint32_t Timer.gett0() { return verify_time(); }
  command uint32_t Timer.getdt() { return verify_time(); }
  default event void Timer.fired() {}
}
