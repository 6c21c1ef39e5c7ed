/**
 * Sends what the application's trace points record, as Active Messages on the serial port. It needs
 * no wiring: name it among the components of any configuration.
 *
 * With MOTETRACE_TRANSPORT=radio only CTP's roots do so, and all other nodes send to them.
 */
configuration MotetraceC {}
implementation {
  components MotetraceP, MotetraceSerialP, SerialActiveMessageC, MainC, PlatformC;

  // This comes before any SoftwareInit, so that those can be traced.
  PlatformC.SubInit -> MotetraceP;
  MotetraceP.Boot -> MainC;
  MotetraceP.Link -> MotetraceSerialP;
  MotetraceP.AMPacket -> SerialActiveMessageC;
  MotetraceP.Packet -> SerialActiveMessageC;

#if MOTETRACE__STEERS
  MotetraceP.Receive -> SerialActiveMessageC.Receive[0xE7];
#endif

#if MOTETRACE__RADIO
  components MotetraceCollectionC;
  MotetraceP.Relay -> MotetraceCollectionC;
#endif

#if MOTETRACE__WORD(CLOCK) == MOTETRACE__CLOCK_shared
  components MotetraceCycleClockP as ClockP, new AlarmThree16C();
  ClockP.Alarm -> AlarmThree16C;
#else
  components MotetraceMilliClockP as ClockP, new TimerMilliC(), LocalTimeMilliC, McuSleepC;
#ifdef PLATFORM_IRIS
  components HplAtm1281Timer2AsyncC as CrystalC;
#else
  components HplAtm128Timer0AsyncC as CrystalC;
#endif
  ClockP.Timer -> TimerMilliC;
  ClockP.LocalTime -> LocalTimeMilliC;
  ClockP.Compare -> CrystalC;
  McuSleepC.McuPowerOverride -> ClockP;
#endif
  MotetraceP.Clock -> ClockP;
}
