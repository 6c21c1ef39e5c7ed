/** Offers the next number, from 1 on, each time that its timer fires. One that fails comes again. */
module Counter {
  provides interface StdControl;
  uses interface Timer;
  uses interface IntOutput;
}
implementation {
  int state = 1;

  event result_t Timer.fired() {
    state += call IntOutput.output(state) != FAIL;
    return SUCCESS;
  }

  event result_t IntOutput.outputComplete(result_t success) {
    state -= success == FAIL;
    return SUCCESS;
  }

  command result_t StdControl.init() { return SUCCESS; }
  command result_t StdControl.start() { return call Timer.start(TIMER_REPEAT, 250); }
  command result_t StdControl.stop() { return call Timer.stop(); }
}
