/** Checks the length once, so that no handler has to. */
generic module SecureReceiverP(typedef payload_t) {
  provides interface SecureReceive<payload_t>;
  uses interface LinkReceive;
}
implementation {
  event void LinkReceive.receive(am_addr_t source, void *payload, uint8_t length) {
    if (length == sizeof(payload_t)) signal SecureReceive.receive(source, (payload_t *)payload);
  }
}
