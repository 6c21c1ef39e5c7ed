/* A product that fits an `int` on a PC, and not on the AVR. With -DFIXED it is right. */

/*@
 @ sensor in 0 .. 1023;
 @ objective noFalseAlarm: [] (reading >= 800 -> !isLow)
 @*/

configuration App {}
implementation {
  components MainC, BatteryC, new TimerMilliC(), new DemoSensorC();

  BatteryC.Boot -> MainC;
  BatteryC.Timer -> TimerMilliC;
  BatteryC.Read -> DemoSensorC;
}
