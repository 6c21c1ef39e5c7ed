/** Gives each of the annotation's `random` values. */
module RandomC {
  provides interface Init;
  provides interface ParameterInit<uint16_t> as SeedInit;
  provides interface Random;
}
implementation {
  command error_t Init.init() { return SUCCESS; }
  command error_t SeedInit.init(uint16_t seed) { return SUCCESS; }
  async command uint16_t Random.rand16() { return verify_random(); }
  async command uint32_t Random.rand32() { return verify_random(); }
}
