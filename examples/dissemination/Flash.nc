/** A volume of memory-mapped flash: reading and erasing are immediate, and a write takes time. */
interface Flash {
  command error_t read(uint16_t address, void *to, uint16_t length);
  command error_t erase();
  /** The bytes must stay as they are until `writeDone`. */
  command error_t write(uint16_t address, const void *from, uint16_t length);
  event void writeDone(error_t error);
}
