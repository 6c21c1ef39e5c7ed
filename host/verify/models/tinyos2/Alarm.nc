interface Alarm<precision, width> {
  async command void start(width delay);
  async command void startAt(width base, width delay);
  async command void stop();
  async command bool isRunning();
  async command width getNow();
  async command width getAlarm();
  async event void fired();
}
