/** Shows the three lowest bits of a number. */
module IntToLedsM {
  provides interface StdControl;
  provides interface IntOutput;
  uses interface Leds;
}
implementation {
  task void shown() { signal IntOutput.outputComplete(SUCCESS); }

  command result_t IntOutput.output(uint16_t number) {
    number & 1 ? call Leds.redOn() : call Leds.redOff();
    number & 2 ? call Leds.greenOn() : call Leds.greenOff();
    number & 4 ? call Leds.yellowOn() : call Leds.yellowOff();
    post shown();
    return SUCCESS;
  }

  command result_t StdControl.init() { return call Leds.init(); }
  command result_t StdControl.start() { return SUCCESS; }
  command result_t StdControl.stop() { return SUCCESS; }
}
