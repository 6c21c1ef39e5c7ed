configuration IntToLeds {
  provides interface StdControl;
  provides interface IntOutput;
}
implementation {
  components LedsC, IntToLedsM as Display;
  StdControl = Display;
  IntOutput = Display;
  Display.Leds -> LedsC;
}
