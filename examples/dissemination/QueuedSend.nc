#include "message.h"

/** A client's place in the send queue, which holds one packet. */
interface QueuedSend {
  command error_t send(am_addr_t destination, am_id_t type, message_t *message, uint8_t length);
  command bool isPending();
  command void *getPayload(message_t *message, uint8_t length);
  event void sendDone(message_t *message, error_t error);
}
