/** Keeps its items at the front, so that equal queues are equal states. */
generic module QueueC(typedef item_t, uint8_t CAPACITY) {
  provides interface Queue<item_t>;
}
implementation {
  item_t items[CAPACITY];
  uint8_t count;

  command bool Queue.empty() { return count == 0; }
  command bool Queue.full() { return count == CAPACITY; }
  command uint8_t Queue.size() { return count; }
  command uint8_t Queue.maxSize() { return CAPACITY; }
  command item_t Queue.head() { return items[0]; }
  command item_t Queue.element(uint8_t index) { return items[index]; }

  command item_t Queue.dequeue() {
    item_t first = items[0];
    if (count > 0) {
      memmove(items, items + 1, --count * sizeof(item_t));
      memset(items + count, 0, sizeof(item_t));
    }
    return first;
  }

  command error_t Queue.enqueue(item_t item) {
    if (count == CAPACITY) return FAIL;
    items[count++] = item;
    return SUCCESS;
  }
}
