/** An objective can read `LedsC.lit`. */
module LedsC {
  provides interface Leds;
}
implementation {
  uint8_t lit;

  async command void Leds.led0On() { lit |= LEDS_LED0; }
  async command void Leds.led0Off() { lit &= ~LEDS_LED0; }
  async command void Leds.led0Toggle() { lit ^= LEDS_LED0; }
  async command void Leds.led1On() { lit |= LEDS_LED1; }
  async command void Leds.led1Off() { lit &= ~LEDS_LED1; }
  async command void Leds.led1Toggle() { lit ^= LEDS_LED1; }
  async command void Leds.led2On() { lit |= LEDS_LED2; }
  async command void Leds.led2Off() { lit &= ~LEDS_LED2; }
  async command void Leds.led2Toggle() { lit ^= LEDS_LED2; }
  async command uint8_t Leds.get() { return lit; }
  async command void Leds.set(uint8_t bits) { lit = bits & 7; }
}
