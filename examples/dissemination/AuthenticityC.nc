configuration AuthenticityC {
  provides interface Signature;
  provides interface Chain;
}
implementation {
  components AuthenticityP, KeyStoreC, PageStoreC;

  Signature = AuthenticityP;
  Chain = AuthenticityP;
  AuthenticityP.KeyStore -> KeyStoreC;
  AuthenticityP.Image -> PageStoreC;
}
