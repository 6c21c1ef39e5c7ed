/** An objective can read `LedsC.lit`. */
module LedsC {
  provides interface Leds;
}
implementation {
  enum { RED = 1, GREEN = 2, YELLOW = 4 };
  uint8_t lit;

  result_t show(uint8_t bits) {
    lit = bits & (RED | GREEN | YELLOW);
    return SUCCESS;
  }

  async command result_t Leds.init() { return show(0); }
  async command result_t Leds.redOn() { return show(lit | RED); }
  async command result_t Leds.redOff() { return show(lit & ~RED); }
  async command result_t Leds.redToggle() { return show(lit ^ RED); }
  async command result_t Leds.greenOn() { return show(lit | GREEN); }
  async command result_t Leds.greenOff() { return show(lit & ~GREEN); }
  async command result_t Leds.greenToggle() { return show(lit ^ GREEN); }
  async command result_t Leds.yellowOn() { return show(lit | YELLOW); }
  async command result_t Leds.yellowOff() { return show(lit & ~YELLOW); }
  async command result_t Leds.yellowToggle() { return show(lit ^ YELLOW); }
  async command uint8_t Leds.get() { return lit; }
  async command result_t Leds.set(uint8_t bits) { return show(bits); }
}
