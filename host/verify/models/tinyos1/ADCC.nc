/** One conversion at a time. It ends in an interrupt, with each of the annotation's `sensor` values. */
module ADCC {
  provides interface ADC[uint8_t port];
  provides interface StdControl;
}
implementation {
  enum { IDLE, ONCE, CONTINUOUS };
  uint8_t mode, channel;

  void finish() @interrupts(mode != IDLE) {
    bool goesOn = mode == CONTINUOUS;
    if (!goesOn) mode = IDLE;
    if (signal ADC.dataReady[channel](verify_reading()) == FAIL && goesOn) mode = IDLE;
  }

  result_t begin(uint8_t port, uint8_t how) {
    if (mode != IDLE) return FAIL;
    mode = how;
    channel = port;
    return SUCCESS;
  }

  command result_t StdControl.init() { return SUCCESS; }
  command result_t StdControl.start() { return SUCCESS; }
  command result_t StdControl.stop() { return SUCCESS; }
  async command result_t ADC.getData[uint8_t port]() { return begin(port, ONCE); }
  async command result_t ADC.getContinuousData[uint8_t port]() { return begin(port, CONTINUOUS); }
  default async event result_t ADC.dataReady[uint8_t port](uint16_t data) { return FAIL; }
}
