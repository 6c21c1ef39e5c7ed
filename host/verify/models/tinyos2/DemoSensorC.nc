/** Answers with each of the annotation's `sensor` values, some time after it was asked. */
generic module DemoSensorC() {
  provides interface Read<uint16_t>;
}
implementation {
  bool busy;

  void finish() @happens(busy) {
    busy = FALSE;
    signal Read.readDone(SUCCESS, verify_reading());
  }

  command error_t Read.read() {
    if (busy) return EBUSY;
    busy = TRUE;
    return SUCCESS;
  }

  default event void Read.readDone(error_t result, uint16_t value) {}
}
