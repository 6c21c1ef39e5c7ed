configuration KeyStoreC {
  provides interface KeyStore;
}
implementation {
  components MainC, KeyStoreP;

  KeyStore = KeyStoreP;
  MainC.SoftwareInit -> KeyStoreP;
}
