generic configuration SecureReceiverC(typedef payload_t, am_id_t TYPE) {
  provides interface SecureReceive<payload_t>;
}
implementation {
  components SecureLinkC, new SecureReceiverP(payload_t);

  SecureReceive = SecureReceiverP;
  SecureReceiverP.LinkReceive -> SecureLinkC.LinkReceive[TYPE];
}
