interface Read<value_t> {
  command error_t read();
  event void readDone(error_t result, value_t value);
}
