configuration SingleTimer {
  provides interface StdControl;
  provides interface Timer;
}
implementation {
  components TimerC;
  StdControl = TimerC;
  Timer = TimerC.Timer[unique("Timer")];
}
