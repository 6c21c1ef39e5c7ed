/** A toy in the place of a real cipher. The annotation has the verifier take it to be perfect. */
module CipherC {
  provides interface Cipher;
}
implementation {
  error_t shift(uint16_t key, uint8_t *bytes, uint8_t length) {
    while (length-- > 0) *bytes++ += key;
    return SUCCESS;
  }

  command error_t Cipher.encrypt(uint16_t key, void *data, uint8_t length) { return shift(key, data, length); }
  command error_t Cipher.decrypt(uint16_t key, void *data, uint8_t length) { return shift(key, data, length); }
}
