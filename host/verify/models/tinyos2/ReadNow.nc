interface ReadNow<value_t> {
  async command error_t read();
  async event void readDone(error_t result, value_t value);
}
