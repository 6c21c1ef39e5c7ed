#include "Dissemination.h"

/** Takes manifests and chunks from any neighbour, asked for or not. It checks each before it keeps it, so that a
 * forged one takes no room from a good one. */
module AssemblerP {
  provides interface Download;
  uses {
    interface SecureReceive<manifest_t> as ReceiveManifest;
    interface SecureReceive<data_t> as ReceiveData;
    interface Signature;
    interface Chain;
    interface Image;
    interface ImageWriter;
    interface Bitmap as Missing;
  }
}
implementation {
  page_t page;
  bool storing;

  void beginPage() {
    memset(&page, 0, sizeof page);
    storing = FALSE;
    if (call Image.isComplete()) {
      call Missing.clearAll();
    } else {
      call Missing.setAll();
    }
    signal Download.pageBegun();
  }

  bool isWanted(const data_t *data) {
    if (data->version != call Image.version() || data->page != call Image.pagesHeld()) return FALSE;
    return call Missing.get(data->index);
  }

  event void ReceiveManifest.receive(am_addr_t source, manifest_t *manifest) {
    if (call Signature.verify(manifest)) call ImageWriter.begin(manifest);
  }

  event void ReceiveData.receive(am_addr_t source, data_t *data) {
    if (!isWanted(data) || !call Chain.verify(data->page, data->index, &data->chunk)) return;
    page.chunks[data->index] = data->chunk;
    call Missing.clear(data->index);
    signal Download.progressed();

    if (!call Missing.isEmpty()) return;
    storing = call ImageWriter.append(&page) == SUCCESS;
    if (!storing) beginPage();
  }

  event void ImageWriter.appendDone(error_t error) {
    beginPage();
  }

  event void Image.replaced() {
    /* The base station's pages come from its host. */
    if (TOS_NODE_ID != BASE_STATION) beginPage();
  }

  event void Image.grown() {}

  command bool Download.isStoring() {
    return storing;
  }

  command void Download.missing(nx_uint8_t *bitmap) {
    call Missing.copyTo(bitmap);
  }
}
