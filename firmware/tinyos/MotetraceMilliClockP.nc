/**
 * Gives the library TinyOS's own time, which the watch crystal keeps through power-save.
 *
 * While nothing waits, the drain runs only once a second. Each trace point reads the clock, so the
 * first one after such a rest is noticed here.
 */
module MotetraceMilliClockP {
  provides {
    interface MotetraceClock as Clock;
    interface McuPowerOverride;
  }
  uses {
    interface Timer<TMilli>;
    interface LocalTime<TMilli>;
    interface HplAtm128Compare<uint8_t> as Compare;
  }
}
implementation {
  enum { MOTETRACE_BUSY_PERIOD = 10, MOTETRACE_REST_PERIOD = 1024 };

  bool resting;
  /** Whether the chip has slept since the timer's count was last known to be fresh. */
  bool slept;
  uint16_t latest;

  /** After a sleep deeper than idle, the count is the old one until a write has gone through. */
  void refreshCount() {
#ifdef PLATFORM_IRIS
    if (SMCR & (1 << SM1)) {
      TCCR2A = TCCR2A;
      loop_until_bit_is_clear(ASSR, TCR2AUB);
    }
#else
    if (MCUCR & (1 << SM1)) {
      TCCR0 = TCCR0;
      loop_until_bit_is_clear(ASSR, TCR0UB);
    }
#endif
  }

  uint16_t motetrace_clock() @C() @atomic_hwevent() {
    uint16_t now;
    if (slept) {
      slept = FALSE;
      refreshCount();
    }
    if (resting) {
      resting = FALSE;
      signal Clock.due();
    }
    // The 8-bit count restarts just before its flag shows. The host would take that step back for
    // a whole turn of the 16 bits.
    now = (uint16_t)call LocalTime.get();
    if ((uint16_t)(latest - now) > 255) {
      latest = now;
    }
    return latest;
  }

  command void Clock.wait(bool cabled) {
    bool idle;
    atomic {
      idle = !cabled || !motetrace_is_pending();
      resting = cabled && idle;
    }
    if (idle) {
      call Timer.startOneShot(MOTETRACE_REST_PERIOD);
    } else if (!call Timer.isRunning() || call Timer.getdt() != MOTETRACE_BUSY_PERIOD) {
      call Timer.startOneShot(MOTETRACE_BUSY_PERIOD);
    }
  }

  command void Clock.wake() { atomic resting = FALSE; }

  event void Timer.fired() { signal Clock.due(); }

  /** The scheduler asks this before each sleep. */
  async command mcu_power_t McuPowerOverride.lowestState() {
    atomic slept = TRUE;
    return ATM128_POWER_DOWN;
  }

  /** The timer's own handler has refreshed the count. */
  async event void Compare.fired() { atomic slept = FALSE; }
}
