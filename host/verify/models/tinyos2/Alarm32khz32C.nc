generic configuration Alarm32khz32C() {
  provides interface Init;
  provides interface Alarm<T32khz, uint32_t>;
}
implementation {
  components new AlarmP(T32khz, uint32_t);
  Init = AlarmP;
  Alarm = AlarmP;
}
