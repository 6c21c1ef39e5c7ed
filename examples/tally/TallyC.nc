/** Counts pulses in an interrupt, and adds them up in a task. */
module TallyC {
  uses interface Boot;
  uses interface Alarm<TMicro, uint32_t> as Pulse;
}
implementation {
  norace uint8_t pending;
  uint8_t seen;
  uint16_t total;

  task void collect() {
#ifdef FIXED
    atomic
#endif
    {
      total += pending;
      pending = 0;
    }
  }

  event void Boot.booted() { call Pulse.start(100); }

  async event void Pulse.fired() {
    seen++;
    pending++;
    post collect();
    call Pulse.start(100);
  }
}
