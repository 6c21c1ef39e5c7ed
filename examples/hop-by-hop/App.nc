/* Interleaved hop-by-hop authentication, after Zhu, Setia, Jajodia and Ning, for TinyOS 1.x.
 *
 * A report needs the endorsements of T + 1 nodes, so T captured ones cannot make one up.
 * Try -DCAPTURES=4, and -DLAX for a base station that checks one endorsement too few.
 */
includes Report;

#ifndef CAPTURES
#define CAPTURES T
#endif

/*@
 @ #define SENSED 21
 @ #define FAKE 99
 @
 @ message Hello mapsto helloMsg {
 @   int sender mapsto src in {CH};
 @ }
 @ message Vote mapsto voteMsg {
 @   int sender mapsto src in V1 .. V3;
 @   int data mapsto ev in {FAKE};
 @   tag forBase mapsto forBase = mac(baseKeyOf(src), ev);
 @   tag forHop mapsto forHop = mac(hopKeyOf(src), ev);
 @ }
 @ message Data mapsto dataMsg {
 @   int data mapsto ev in {FAKE};
 @   tag base0 mapsto forBase[0] = mac(baseKeyOf(V1), ev);
 @   tag base1 mapsto forBase[1] = mac(baseKeyOf(V2), ev);
 @   tag base2 mapsto forBase[2] = mac(baseKeyOf(V3), ev);
 @   tag base3 mapsto forBase[3] = mac(baseKeyOf(CH), ev);
 @   tag hop0 mapsto forHop[0] = mac(hopKeyOf(TOS_LOCAL_ADDRESS - 4), ev);
 @   tag hop1 mapsto forHop[1] = mac(hopKeyOf(TOS_LOCAL_ADDRESS - 3), ev);
 @   tag hop2 mapsto forHop[2] = mac(hopKeyOf(TOS_LOCAL_ADDRESS - 2), ev);
 @   tag hop3 mapsto forHop[3] = mac(hopKeyOf(TOS_LOCAL_ADDRESS - 1), ev);
 @ }
 @
 @ node SensorM V1 { CH; }
 @ node SensorM V2 { CH; }
 @ node SensorM V3 { CH; }
 @ node SensorM CH { }
 @ node SensorM U1 { CH; }
 @ node SensorM U2 { U1; }
 @ node SensorM U3 { U2; }
 @ node SensorM U4 { U3; }
 @ node SensorM U5 { U4; }
 @ node SensorM U6 { U5; }
 @ node SensorM U7 { U6; }
 @ node SensorM U8 { U7; }
 @ node SensorM BS { U8; }
 @ protocol p {
 @   (SensorM, SensorM, Hello)
 @   (SensorM, CH, Vote)
 @   (SensorM, SensorM, dataMsg)
 @ }
 @
 @ sensor in {SENSED};
 @ key baseKey, upperKey, lowerKey;
 @ mac mac(key, data);
 @ intruder { injections 1; store 0; mismatches 0; }
 @ faults capture CAPTURES of V1, V2, V3, CH, U1, U2, U3, U4, U5, U6, U7, U8;
 @
 @ objective honest: reachable BS.Leds.greenOn() && BS.accepted == SENSED
 @ objective filtered: [] (BS.Leds.greenOn() -> BS.accepted == SENSED)
 @*/

configuration App {}
implementation {
  components Main, SensorM, SingleTimer, Photo, GenericComm, LedsC;

  Main.StdControl -> SensorM;
  Main.StdControl -> SingleTimer;
  Main.StdControl -> Photo;
  Main.StdControl -> GenericComm;
  SensorM.Timer -> SingleTimer;
  SensorM.ADC -> Photo;
  SensorM.Leds -> LedsC;
  SensorM.SendMsg -> GenericComm.SendMsg;
  SensorM.Hello -> GenericComm.ReceiveMsg[AM_HELLO];
  SensorM.Vote -> GenericComm.ReceiveMsg[AM_VOTE];
  SensorM.Data -> GenericComm.ReceiveMsg[AM_DATA];
}
