configuration Temp {
  provides interface ADC as TempADC;
  provides interface StdControl;
}
implementation {
  components ADCC;
  TempADC = ADCC.ADC[2];
  StdControl = ADCC;
}
