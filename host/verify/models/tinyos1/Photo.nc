configuration Photo {
  provides interface ADC as PhotoADC;
  provides interface StdControl;
}
implementation {
  components ADCC;
  PhotoADC = ADCC.ADC[1];
  StdControl = ADCC;
}
