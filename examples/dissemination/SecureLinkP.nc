#include "Crypto.h"

/** Tags and numbers each packet that goes out, and drops those that come with a wrong tag or an old number. */
module SecureLinkP {
  provides {
    interface AMSend[am_id_t type];
    interface LinkReceive[am_id_t type];
  }
  uses {
    interface AMSend as SubSend[am_id_t type];
    interface Receive as SubReceive[am_id_t type];
    interface Packet;
    interface KeyStore;
    interface ReplayFilter;
  }
}
implementation {
  uint16_t counter;

  uint8_t capacity() {
    return call Packet.maxPayloadLength() - sizeof(link_header_t);
  }

  command error_t AMSend.send[am_id_t type](am_addr_t destination, message_t *message, uint8_t length) {
    link_header_t *header;
    secret_t key;
    error_t error;

    if (length > capacity()) return ESIZE;
    /* A counter that wrapped would make the neighbours deaf to this node. It needs a new key by then. */
    if (counter == MAX_COUNTER) return FAIL;
    if (call KeyStore.linkKey(TOS_NODE_ID, &key) != SUCCESS) return FAIL;

    length += sizeof *header;
    header = call Packet.getPayload(message, length);
    header->source = TOS_NODE_ID;
    header->counter = counter + 1;
    header->type = type;
    header->tag = frameTag(key, header, length);

    error = call SubSend.send[type](destination, message, length);
    if (error == SUCCESS) counter++;
    return error;
  }

  command error_t AMSend.cancel[am_id_t type](message_t *message) {
    return call SubSend.cancel[type](message);
  }

  command uint8_t AMSend.maxPayloadLength[am_id_t type]() {
    return capacity();
  }

  command void *AMSend.getPayload[am_id_t type](message_t *message, uint8_t length) {
    link_header_t *header;
    if (length > capacity()) return NULL;
    header = call Packet.getPayload(message, sizeof *header + length);
    return header + 1;
  }

  event void SubSend.sendDone[am_id_t type](message_t *message, error_t error) {
    signal AMSend.sendDone[type](message, error);
  }

  bool isAuthentic(am_id_t type, const link_header_t *header, uint8_t length) {
    secret_t key;
    if (length < sizeof *header || header->type != type) return FALSE;
    /* The node's own packets, sent back to it, have a good tag too. */
    if (header->source == TOS_NODE_ID) return FALSE;
    if (call KeyStore.linkKey(header->source, &key) != SUCCESS) return FALSE;
    return header->tag == frameTag(key, header, length);
  }

  event message_t *SubReceive.receive[am_id_t type](message_t *message, void *payload, uint8_t length) {
    link_header_t *header = payload;
    if (isAuthentic(type, header, length) && call ReplayFilter.admit(header->source, header->counter)) {
      signal LinkReceive.receive[type](header->source, header + 1, length - sizeof *header);
    }
    return message;
  }

  default event void LinkReceive.receive[am_id_t type](am_addr_t source, void *payload, uint8_t length) {}
}
