/** Answers with each of the annotation's `sensor` values, in an interrupt. */
generic module DemoSensorNowC() {
  provides interface ReadNow<uint16_t>;
}
implementation {
  bool busy;

  void finish() @interrupts(busy) {
    busy = FALSE;
    signal ReadNow.readDone(SUCCESS, verify_reading());
  }

  async command error_t ReadNow.read() {
    if (busy) return EBUSY;
    busy = TRUE;
    return SUCCESS;
  }

  default async event void ReadNow.readDone(error_t result, uint16_t value) {}
}
