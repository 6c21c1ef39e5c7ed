#include "Dissemination.h"

/** Answers requests from the page store. Requests for the same page are merged, and answered by broadcast. */
module ServerP {
  uses {
    interface SecureReceive<request_t> as ReceiveRequest;
    interface SecureSend<manifest_t> as SendManifest;
    interface SecureSend<data_t> as SendData;
    interface Image;
    interface Bitmap as Owed;
  }
}
implementation {
  /* Which page is being served, and to whom, while any of it is owed. */
  uint8_t page;
  am_addr_t audience;

  void forget() {
    call Owed.clearAll();
    page = 0;
    audience = 0;
  }

  void serveManifest(am_addr_t client) {
    manifest_t *manifest = call SendManifest.prepare();
    if (manifest == NULL) return;
    *manifest = *call Image.manifest();
    call SendManifest.send(client);
  }

  void serveNextChunk() {
    data_t *data;
    uint8_t index;

    if (call Owed.isEmpty()) return;
    data = call SendData.prepare();
    if (data == NULL) return;

    index = call Owed.first();
    call Owed.clear(index);
    data->version = call Image.version();
    data->page = page;
    data->index = index;
    /* After a failure the client asks again. */
    if (call Image.read(page, index, &data->chunk) != SUCCESS || call SendData.send(audience) != SUCCESS) {
      forget();
    } else if (call Owed.isEmpty()) {
      forget();
    }
  }

  void servePage(am_addr_t client, const request_t *request) {
    /* The lower page goes first, so that those who lag catch up and all can share the later ones. */
    if (call Owed.isEmpty() || request->page < page) {
      call Owed.clearAll();
      page = request->page;
      audience = client;
    } else if (request->page > page) {
      return;
    } else if (audience != client) {
      audience = AM_BROADCAST_ADDR;
    }
    call Owed.merge(request->wanted);
    serveNextChunk();
  }

  event void ReceiveRequest.receive(am_addr_t source, request_t *request) {
    version_t version = call Image.version();
    if (request->server != TOS_NODE_ID || version == FACTORY_VERSION || request->version > version) return;
    /* Whoever asks for an image that is gone learns of the new one. */
    if (request->page == MANIFEST_PAGE || request->version < version) {
      serveManifest(source);
    } else if (request->page < call Image.pagesHeld()) {
      servePage(source, request);
    }
  }

  event void SendData.sendDone(error_t error) {
    serveNextChunk();
  }

  event void Image.replaced() {
    forget();
  }

  event void Image.grown() {}
  event void SendManifest.sendDone(error_t error) {}
}
