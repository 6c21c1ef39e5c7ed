/* The annotation of Hanna and Rajan's paper on Slede, over a program that sends its data in the clear.
 *
 * Their objective holds all the same, and the verifier says why. To see the leak, add what was meant:
 *
 *   motetrace verify App.nc --with '[] (A.snd(Ping m) -> [] !Intruder.knowsData)'
 */
includes IntMsg;

/*@
@ message Ping mapsto IntMsg{
@ int data mapsto info;
@ }
@ message Ack mapsto IntMsg{
@ int sender mapsto src;
@ int receiver mapsto dest;
@ }
@ node SensorM A{ }
@ node SensorM B{ A; }
@ protocol p {
@ (SensorM, SensorM, Ping)
@ (SensorM, SensorM, Ack)
@ }
@ A.snd(Ping m)-><>!Intruder.knowsData
@*/

configuration App {}
implementation {
  components Main, SensorM, SingleTimer, GenericComm, LedsC;

  Main.StdControl -> SensorM;
  Main.StdControl -> GenericComm;
  SensorM.Timer -> SingleTimer;
  SensorM.Leds -> LedsC;
  SensorM.SendPing -> GenericComm.SendMsg[AM_PING];
  SensorM.SendAck -> GenericComm.SendMsg[AM_ACK];
  SensorM.Ping -> GenericComm.ReceiveMsg[AM_PING];
  SensorM.Ack -> GenericComm.ReceiveMsg[AM_ACK];
}
