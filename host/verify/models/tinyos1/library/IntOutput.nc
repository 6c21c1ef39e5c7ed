interface IntOutput {
  command result_t output(uint16_t value);
  event result_t outputComplete(result_t success);
}
