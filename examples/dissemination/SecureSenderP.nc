/** The buffer of one client of the send queue. */
generic module SecureSenderP(typedef payload_t, am_id_t TYPE) {
  provides interface SecureSend<payload_t>;
  uses interface QueuedSend;
}
implementation {
  message_t buffer;

  command payload_t *SecureSend.prepare() {
    if (call QueuedSend.isPending()) return NULL;
    return call QueuedSend.getPayload(&buffer, sizeof(payload_t));
  }

  command error_t SecureSend.send(am_addr_t destination) {
    error_t error = call QueuedSend.send(destination, TYPE, &buffer, sizeof(payload_t));
    if (!call QueuedSend.isPending()) memset(&buffer, 0, sizeof buffer);
    return error;
  }

  event void QueuedSend.sendDone(message_t *message, error_t error) {
    memset(&buffer, 0, sizeof buffer);
    signal SecureSend.sendDone(error);
  }
}
