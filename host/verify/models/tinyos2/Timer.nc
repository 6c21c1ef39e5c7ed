interface Timer<precision> {
  command void startPeriodic(uint32_t period);
  command void startOneShot(uint32_t delay);
  command void startPeriodicAt(uint32_t base, uint32_t period);
  command void startOneShotAt(uint32_t base, uint32_t delay);
  command void stop();
  command bool isRunning();
  command bool isOneShot();
  command uint32_t getNow();
  command uint32_t gett0();
  command uint32_t getdt();
  event void fired();
}
