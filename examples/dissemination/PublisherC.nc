#include "Dissemination.h"

configuration PublisherC {
  uses interface ImageSource;
}
implementation {
  components PublisherP, AuthenticityC, PageStoreC;

  ImageSource = PublisherP;
  PublisherP.Signature -> AuthenticityC;
  PublisherP.Chain -> AuthenticityC;
  PublisherP.Image -> PageStoreC;
  PublisherP.ImageWriter -> PageStoreC.ImageWriter[unique(UQ_IMAGE_WRITER)];
}
