#include "Dissemination.h"

/** What every node runs: it advertises, fetches, serves and activates images. */
configuration DisseminationC {
  provides interface Activation;
  uses interface Bootloader;
}
implementation {
  components PageStoreC, AuthenticityC, RandomC;

  components AdvertiserP, new TrickleC(ADVERT_MIN_PERIOD, ADVERT_DOUBLINGS, ADVERT_REDUNDANCY);
  components new SecureSenderC(advert_t, AM_ADVERT) as AdvertSender;
  components new SecureReceiverC(advert_t, AM_ADVERT) as AdvertReceiver;
  AdvertiserP.Trickle -> TrickleC;
  AdvertiserP.Image -> PageStoreC;
  AdvertiserP.SendAdvert -> AdvertSender;
  AdvertiserP.ReceiveAdvert -> AdvertReceiver;

  components AssemblerP, new BitmapC(PACKETS_PER_PAGE) as Missing;
  components new SecureReceiverC(manifest_t, AM_MANIFEST) as ManifestReceiver;
  components new SecureReceiverC(data_t, AM_DATA) as DataReceiver;
  AssemblerP.ReceiveManifest -> ManifestReceiver;
  AssemblerP.ReceiveData -> DataReceiver;
  AssemblerP.Signature -> AuthenticityC;
  AssemblerP.Chain -> AuthenticityC;
  AssemblerP.Image -> PageStoreC;
  AssemblerP.ImageWriter -> PageStoreC.ImageWriter[unique(UQ_IMAGE_WRITER)];
  AssemblerP.Missing -> Missing;

  components RequesterP, new TimerMilliC() as RequestTimer;
  components new SecureSenderC(request_t, AM_REQUEST) as RequestSender;
  RequesterP.Offers -> AdvertiserP;
  RequesterP.Image -> PageStoreC;
  RequesterP.Download -> AssemblerP;
  RequesterP.SendRequest -> RequestSender;
  RequesterP.Timeout -> RequestTimer;
  RequesterP.Random -> RandomC;

  components ServerP, new BitmapC(PACKETS_PER_PAGE) as Owed;
  components new SecureReceiverC(request_t, AM_REQUEST) as RequestReceiver;
  components new SecureSenderC(manifest_t, AM_MANIFEST) as ManifestSender;
  components new SecureSenderC(data_t, AM_DATA) as DataSender;
  ServerP.ReceiveRequest -> RequestReceiver;
  ServerP.SendManifest -> ManifestSender;
  ServerP.SendData -> DataSender;
  ServerP.Image -> PageStoreC;
  ServerP.Owed -> Owed;

  components ActivatorP;
  Activation = ActivatorP;
  Bootloader = ActivatorP;
  ActivatorP.Image -> PageStoreC;
  ActivatorP.Chain -> AuthenticityC;
}
