#include "Dissemination.h"
#include "Timer.h"

/** Asks one neighbour for what it has offered, a page at a time, and gives up on one that does not deliver. */
module RequesterP {
  uses {
    interface Offers;
    interface Image;
    interface Download;
    interface SecureSend<request_t> as SendRequest;
    interface Timer<TMilli> as Timeout;
    interface Random;
  }
}
implementation {
  struct {
    am_addr_t neighbor;
    version_t version;
    uint8_t pages;
  } offer;
  /* Requests since the last progress. */
  uint8_t attempts;
  bool active;
  /* A request is due, and waits for the last one to leave. */
  bool deferred;

  void stop() {
    memset(&offer, 0, sizeof offer);
    attempts = 0;
    active = deferred = FALSE;
    call Timeout.stop();
  }

  bool offerHasMore() {
    if (offer.version != call Image.version()) return offer.version > call Image.version();
    return !call Image.isComplete() && offer.pages > call Image.pagesHeld();
  }

  void wait() {
    /* The backoff doubles, and the jitter keeps apart the nodes that have lost the same packet. */
    uint32_t backoff = (uint32_t)REQUEST_TIMEOUT << attempts;
    call Timeout.startOneShot(backoff + call Random.rand16() % REQUEST_TIMEOUT);
  }

  void ask() {
    request_t *request = call SendRequest.prepare();
    deferred = request == NULL;
    if (deferred) return;

    request->server = offer.neighbor;
    request->version = offer.version;
    if (offer.version > call Image.version()) {
      request->page = MANIFEST_PAGE;
    } else {
      request->page = call Image.pagesHeld();
      call Download.missing(request->wanted);
    }
    call SendRequest.send(offer.neighbor);
    attempts++;
    wait();
  }

  void proceed() {
    if (!offerHasMore() || attempts == REQUEST_ATTEMPTS) {
      stop();
    } else if (call Download.isStoring()) {
      wait();
    } else {
      ask();
    }
  }

  event void Offers.heard(am_addr_t neighbor, version_t version, uint8_t pages) {
    if (TOS_NODE_ID == BASE_STATION) return;
    /* A better offer from elsewhere must wait, or a liar could draw the node away from a neighbour that delivers. */
    if (active && neighbor != offer.neighbor) return;
    offer.neighbor = neighbor;
    offer.version = version;
    offer.pages = pages;
    if (active) return;
    active = TRUE;
    proceed();
  }

  event void Timeout.fired() {
    proceed();
  }

  event void SendRequest.sendDone(error_t error) {
    if (deferred) proceed();
  }

  event void Download.progressed() {
    if (!active) return;
    attempts = 0;
    wait();
  }

  event void Download.pageBegun() {
    if (!active) return;
    attempts = 0;
    proceed();
  }

  event void Image.replaced() {}
  event void Image.grown() {}
}
