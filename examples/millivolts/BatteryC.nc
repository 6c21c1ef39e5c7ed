/** Watches the battery. The converter's 1,024 steps cover 3,300 mV. */
module BatteryC {
  uses interface Boot;
  uses interface Timer<TMilli>;
  uses interface Read<uint16_t>;
}
implementation {
  enum { FULL_SCALE_MV = 3300, LOW_MV = 2400 };
  uint16_t reading;
  uint32_t millivolts;
  bool isLow;

  event void Boot.booted() { call Timer.startPeriodic(60000); }
  event void Timer.fired() { call Read.read(); }

  event void Read.readDone(error_t result, uint16_t value) {
    reading = value;
#ifdef FIXED
    millivolts = (uint32_t)value * FULL_SCALE_MV / 1024;
#else
    millivolts = value * FULL_SCALE_MV / 1024;
#endif
    isLow = millivolts < LOW_MV;
  }
}
