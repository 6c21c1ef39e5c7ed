/** An alarm that runs can interrupt at any point outside `atomic`. */
generic module AlarmP(typedef precision, typedef width @integer()) {
  provides interface Init;
  provides interface Alarm<precision, width>;
}
implementation {
  bool running;

  void fire() @interrupts(running) @timed() {
    running = FALSE;
    signal Alarm.fired();
  }

  command error_t Init.init() { return SUCCESS; }
  async command void Alarm.start(width delay) { running = TRUE; }
  async command void Alarm.startAt(width base, width delay) { running = TRUE; }
  async command void Alarm.stop() { running = FALSE; }
  async command bool Alarm.isRunning() { return running; }
  async command width Alarm.getNow() { return verify_time(); }
  async command width Alarm.getAlarm() { return verify_time(); }
  default async event void Alarm.fired() {}
}
