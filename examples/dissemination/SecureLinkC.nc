#include "SecureLink.h"

/** The link layer. Protocols use it through SecureSenderC and SecureReceiverC. */
configuration SecureLinkC {
  provides {
    interface SplitControl;
    interface QueuedSend[uint8_t client];
    interface LinkReceive[am_id_t type];
  }
}
implementation {
  components ActiveMessageC, KeyStoreC, SecureLinkP;
  components new ReplayFilterC(MAX_NEIGHBORS);
  components new SendQueueP(uniqueCount(UQ_SECURE_SENDER));

  SplitControl = ActiveMessageC;
  QueuedSend = SendQueueP;
  LinkReceive = SecureLinkP;

  SendQueueP.AMSend -> SecureLinkP;
  SecureLinkP.SubSend -> ActiveMessageC.AMSend;
  SecureLinkP.SubReceive -> ActiveMessageC.Receive;
  SecureLinkP.Packet -> ActiveMessageC;
  SecureLinkP.KeyStore -> KeyStoreC;
  SecureLinkP.ReplayFilter -> ReplayFilterC;
}
