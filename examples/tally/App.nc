/* A task and an interrupt share a counter, and a pulse gets lost. With -DFIXED none does. */

/*@
 @ bound firings 4;
 @ objective noneLost: [] (pending + total == seen)
 @*/

configuration App {}
implementation {
  components MainC, TallyC, new AlarmMicro32C() as Pulse;

  TallyC.Boot -> MainC;
  TallyC.Pulse -> Pulse;
}
