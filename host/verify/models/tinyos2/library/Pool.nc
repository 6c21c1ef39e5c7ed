interface Pool<item_t> {
  command bool empty();
  command uint8_t size();
  command uint8_t maxSize();
  command item_t *get();
  command error_t put(item_t *item);
}
