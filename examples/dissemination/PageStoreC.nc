#include "Dissemination.h"

configuration PageStoreC {
  provides interface Image;
  provides interface ImageWriter[uint8_t client];
}
implementation {
  components PageStoreP, new RamFlashC(MAX_PAGES * sizeof(page_t));

  Image = PageStoreP;
  ImageWriter = PageStoreP;
  PageStoreP.Flash -> RamFlashC;
}
