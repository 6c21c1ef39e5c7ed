interface Random {
  async command uint16_t rand16();
  async command uint32_t rand32();
}
