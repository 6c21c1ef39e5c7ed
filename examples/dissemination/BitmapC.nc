generic module BitmapC(uint8_t BITS) {
  provides interface Bitmap;
}
implementation {
  enum { BYTES = (BITS + 7) / 8, LAST_MASK = 0xFF >> (BYTES * 8 - BITS) };

  uint8_t bits[BYTES];

  command void Bitmap.clearAll() {
    memset(bits, 0, BYTES);
  }

  command void Bitmap.setAll() {
    memset(bits, 0xFF, BYTES);
    bits[BYTES - 1] = LAST_MASK;
  }

  command void Bitmap.clear(uint8_t bit) {
    bits[bit / 8] &= ~(1 << bit % 8);
  }

  command bool Bitmap.get(uint8_t bit) {
    return bit < BITS && (bits[bit / 8] & 1 << bit % 8) != 0;
  }

  command uint8_t Bitmap.first() {
    uint8_t bit = 0;
    while (bit < BITS && !call Bitmap.get(bit)) bit++;
    return bit;
  }

  command bool Bitmap.isEmpty() {
    return call Bitmap.first() == BITS;
  }

  command void Bitmap.merge(const nx_uint8_t *bytes) {
    uint8_t i;
    for (i = 0; i < BYTES; i++) bits[i] |= bytes[i];
    bits[BYTES - 1] &= LAST_MASK;
  }

  command void Bitmap.copyTo(nx_uint8_t *bytes) {
    uint8_t i;
    for (i = 0; i < BYTES; i++) bytes[i] = bits[i];
  }
}
