/** Sends its clients' packets in the order in which they came. It stands above the link layer, so that packets go on
 * the air in the order of their counters. */
generic module SendQueueP(uint8_t CLIENTS) {
  provides interface QueuedSend[uint8_t client];
  uses interface AMSend[am_id_t type];
}
implementation {
  typedef struct {
    message_t *message;
    am_addr_t destination;
    am_id_t type;
    uint8_t length;
    uint8_t client;
  } entry_t;

  /* The first entry is with the radio, or has been refused by it. */
  entry_t entries[CLIENTS];
  uint8_t count;

  error_t transmit() {
    entry_t *first = &entries[0];
    return call AMSend.send[first->type](first->destination, first->message, first->length);
  }

  void removeFirst() {
    count--;
    memmove(entries, entries + 1, count * sizeof(entry_t));
    memset(entries + count, 0, sizeof(entry_t));
  }

  task void reportRefusal();

  void finish(error_t error) {
    entry_t done = entries[0];
    removeFirst();
    if (count > 0 && transmit() != SUCCESS) post reportRefusal();
    signal QueuedSend.sendDone[done.client](done.message, error);
  }

  task void reportRefusal() {
    finish(FAIL);
  }

  command bool QueuedSend.isPending[uint8_t client]() {
    uint8_t i;
    for (i = 0; i < count; i++) {
      if (entries[i].client == client) return TRUE;
    }
    return FALSE;
  }

  command error_t QueuedSend.send[uint8_t client](am_addr_t to, am_id_t type, message_t *message, uint8_t length) {
    entry_t *entry;
    error_t error;

    if (call QueuedSend.isPending[client]()) return EBUSY;
    entry = &entries[count++];
    entry->message = message;
    entry->destination = to;
    entry->type = type;
    entry->length = length;
    entry->client = client;
    if (count > 1) return SUCCESS;

    error = transmit();
    if (error != SUCCESS) removeFirst();
    return error;
  }

  command void *QueuedSend.getPayload[uint8_t client](message_t *message, uint8_t length) {
    return call AMSend.getPayload[0](message, length);
  }

  event void AMSend.sendDone[am_id_t type](message_t *message, error_t error) {
    if (count > 0 && entries[0].message == message) finish(error);
  }

  default event void QueuedSend.sendDone[uint8_t client](message_t *message, error_t error) {}
}
