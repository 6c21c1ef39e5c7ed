configuration DemoSensorC {
  provides interface ADC;
  provides interface StdControl;
}
implementation {
  components ADCC;
  ADC = ADCC.ADC[0];
  StdControl = ADCC;
}
