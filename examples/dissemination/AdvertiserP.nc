#include "Dissemination.h"

/** Tells the neighbours what this node holds, and compares that with what they tell. */
module AdvertiserP {
  provides interface Offers;
  uses {
    interface Trickle;
    interface Image;
    interface SecureSend<advert_t> as SendAdvert;
    interface SecureReceive<advert_t> as ReceiveAdvert;
  }
}
implementation {
  typedef enum { BEHIND, LEVEL, AHEAD } standing_t;

  standing_t standingOf(const advert_t *advert) {
    version_t version = call Image.version();
    uint8_t pages = call Image.pagesHeld();
    if (advert->version != version) return advert->version > version ? AHEAD : BEHIND;
    if (advert->pages != pages) return advert->pages > pages ? AHEAD : BEHIND;
    return LEVEL;
  }

  event void Trickle.fired() {
    advert_t *advert = call SendAdvert.prepare();
    if (advert == NULL) return;
    advert->version = call Image.version();
    advert->pages = call Image.pagesHeld();
    call SendAdvert.send(AM_BROADCAST_ADDR);
  }

  event void ReceiveAdvert.receive(am_addr_t source, advert_t *advert) {
    switch (standingOf(advert)) {
      case AHEAD:
        signal Offers.heard(source, advert->version, advert->pages);
        break;
      case LEVEL:
        call Trickle.consistent();
        break;
      case BEHIND:
        call Trickle.inconsistent();
        break;
    }
  }

  /* A node is silent until it has a page to give. From then on, the next hop need not wait for the whole image. */
  event void Image.grown() {
    call Trickle.inconsistent();
  }

  event void Image.replaced() {}
  event void SendAdvert.sendDone(error_t error) {}
}
