/** Gives each of the annotation's `random` values. */
module RandomLFSR {
  provides interface Random;
}
implementation {
  async command result_t Random.init() { return SUCCESS; }
  async command uint16_t Random.rand() { return verify_random(); }
}
