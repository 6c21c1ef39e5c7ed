interface AMPacket {
  command am_addr_t address();
  command am_group_t localGroup();
  command bool isForMe(message_t *message);
  command am_addr_t source(message_t *message);
  command am_addr_t destination(message_t *message);
  command am_id_t type(message_t *message);
  command am_group_t group(message_t *message);
  command void setSource(message_t *message, am_addr_t source);
  command void setDestination(message_t *message, am_addr_t destination);
  command void setType(message_t *message, am_id_t type);
  command void setGroup(message_t *message, am_group_t group);
}
