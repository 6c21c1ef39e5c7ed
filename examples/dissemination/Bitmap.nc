/** A set of small numbers, and its form in a packet. */
interface Bitmap {
  command void clearAll();
  command void setAll();
  command void clear(uint8_t bit);
  command bool get(uint8_t bit);
  command bool isEmpty();
  /** The lowest member, if there is one. */
  command uint8_t first();
  command void merge(const nx_uint8_t *bytes);
  command void copyTo(nx_uint8_t *bytes);
}
