/** The last counter of each neighbour. No entry is ever evicted, since that would let old packets in again. */
generic module ReplayFilterC(uint8_t CAPACITY) {
  provides interface ReplayFilter;
}
implementation {
  typedef struct {
    am_addr_t source;
    uint16_t counter;
  } entry_t;

  /* Sorted by address. */
  entry_t entries[CAPACITY];
  uint8_t used;

  uint8_t placeOf(am_addr_t source) {
    uint8_t place = 0;
    while (place < used && entries[place].source < source) place++;
    return place;
  }

  bool insert(uint8_t place, am_addr_t source) {
    uint8_t i;
    if (used == CAPACITY) return FALSE;
    for (i = used++; i > place; i--) entries[i] = entries[i - 1];
    entries[place].source = source;
    entries[place].counter = 0;
    return TRUE;
  }

  command bool ReplayFilter.admit(am_addr_t source, uint16_t counter) {
    uint8_t place = placeOf(source);
    bool known = place < used && entries[place].source == source;
    if (!known && !insert(place, source)) return FALSE;
    if (counter <= entries[place].counter) return FALSE;
    entries[place].counter = counter;
    return TRUE;
  }
}
