#include "SecureLink.h"

generic configuration SecureSenderC(typedef payload_t, am_id_t TYPE) {
  provides interface SecureSend<payload_t>;
}
implementation {
  components SecureLinkC, new SecureSenderP(payload_t, TYPE);

  SecureSend = SecureSenderP;
  SecureSenderP.QueuedSend -> SecureLinkC.QueuedSend[unique(UQ_SECURE_SENDER)];
}
