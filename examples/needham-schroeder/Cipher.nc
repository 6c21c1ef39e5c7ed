/** Public-key encryption, in place. */
interface Cipher {
  command error_t encrypt(uint16_t publicKey, void *data, uint8_t length);
  command error_t decrypt(uint16_t privateKey, void *data, uint8_t length);
}
