/** Flash, kept in RAM. As on the chip, a write can only clear bits, and so fails where the volume is not erased. */
generic module RamFlashC(uint16_t SIZE) {
  provides interface Flash;
}
implementation {
  uint8_t cells[SIZE];
  const uint8_t *source;
  uint16_t target, size;

  bool fits(uint16_t address, uint16_t length) {
    return address <= SIZE && length <= SIZE - address;
  }

  task void program() {
    error_t error = SUCCESS;
    uint16_t i;
    for (i = 0; i < size; i++) {
      cells[target + i] &= source[i];
      if (cells[target + i] != source[i]) error = FAIL;
    }
    source = NULL;
    target = size = 0;
    signal Flash.writeDone(error);
  }

  command error_t Flash.read(uint16_t address, void *to, uint16_t length) {
    if (!fits(address, length)) return EINVAL;
    memcpy(to, cells + address, length);
    return SUCCESS;
  }

  command error_t Flash.erase() {
    if (source != NULL) return EBUSY;
    memset(cells, 0xFF, SIZE);
    return SUCCESS;
  }

  command error_t Flash.write(uint16_t address, const void *from, uint16_t length) {
    if (!fits(address, length)) return EINVAL;
    if (source != NULL) return EBUSY;
    source = from;
    target = address;
    size = length;
    post program();
    return SUCCESS;
  }
}
