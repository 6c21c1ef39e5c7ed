#include "motetrace_ctp.h"

/** Carries the trace over the application's CTP. MotetraceC adds it, so applications need not. */
configuration MotetraceCollectionC {
  provides interface MotetraceRelay;
}
implementation {
  components MotetraceCollectionP as CollectionP, MotetraceRouteP as RouteP;
  components CollectionC, ActiveMessageC, MainC, LocalTimeMilliC;
  components new CollectionSenderC(MOTETRACE_COLLECTION_ID), new TimerMilliC();

  MotetraceRelay = CollectionP;
  CollectionP.Boot -> MainC;
  CollectionP.Route -> RouteP;
  CollectionP.Send -> CollectionSenderC;
  CollectionP.Receive -> CollectionC.Receive[MOTETRACE_COLLECTION_ID];
  CollectionP.RootControl -> CollectionC;
  CollectionP.CtpPacket -> CollectionC;
  CollectionP.Acks -> ActiveMessageC;
  CollectionP.Timer -> TimerMilliC;

  CollectionC.CollectionDebug -> RouteP;
  RouteP.RadioControl -> ActiveMessageC;
  RouteP.CtpInfo -> CollectionC;
  RouteP.CtpCongestion -> CollectionC;
  RouteP.LocalTime -> LocalTimeMilliC;
}
