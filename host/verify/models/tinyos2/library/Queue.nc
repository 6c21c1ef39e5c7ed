interface Queue<item_t> {
  command bool empty();
  command bool full();
  command uint8_t size();
  command uint8_t maxSize();
  command item_t head();
  command item_t element(uint8_t index);
  command item_t dequeue();
  command error_t enqueue(item_t item);
}
