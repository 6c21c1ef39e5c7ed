generic configuration TrickleC(uint16_t MIN_PERIOD, uint8_t DOUBLINGS, uint8_t REDUNDANCY) {
  provides interface Trickle;
}
implementation {
  components new TrickleP(MIN_PERIOD, DOUBLINGS, REDUNDANCY), new TimerMilliC(), RandomC;

  Trickle = TrickleP;
  TrickleP.Timer -> TimerMilliC;
  TrickleP.Random -> RandomC;
}
