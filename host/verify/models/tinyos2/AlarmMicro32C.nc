generic configuration AlarmMicro32C() {
  provides interface Init;
  provides interface Alarm<TMicro, uint32_t>;
}
implementation {
  components new AlarmP(TMicro, uint32_t);
  Init = AlarmP;
  Alarm = AlarmP;
}
