/** Takes back any buffer, since the radio swaps them. */
generic module PoolC(typedef item_t, uint8_t CAPACITY) {
  provides interface Pool<item_t>;
}
implementation {
  item_t own[CAPACITY];
  item_t *returned[CAPACITY];
  uint8_t untouched = CAPACITY, back;

  command bool Pool.empty() { return untouched + back == 0; }
  command uint8_t Pool.size() { return untouched + back; }
  command uint8_t Pool.maxSize() { return CAPACITY; }

  command item_t *Pool.get() {
    item_t *item;
    if (back == 0) return untouched > 0 ? &own[--untouched] : NULL;
    item = returned[--back];
    returned[back] = NULL;
    return item;
  }

  command error_t Pool.put(item_t *item) {
    if (untouched + back == CAPACITY) return FAIL;
    returned[back++] = item;
    return SUCCESS;
  }
}
