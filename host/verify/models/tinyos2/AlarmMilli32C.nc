generic configuration AlarmMilli32C() {
  provides interface Init;
  provides interface Alarm<TMilli, uint32_t>;
}
implementation {
  components new AlarmP(TMilli, uint32_t);
  Init = AlarmP;
  Alarm = AlarmP;
}
