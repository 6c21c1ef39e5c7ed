#include "Dissemination.h"

/** Starts the node. The green LED says that a new image runs, and the red one that something has failed. */
module NodeC {
  uses {
    interface Boot;
    interface SplitControl as Radio;
    interface StdControl as Host;
    interface Activation;
    interface Leds;
  }
}
implementation {
  event void Boot.booted() {
    if (call Radio.start() != SUCCESS) call Leds.led0On();
  }

  event void Radio.startDone(error_t error) {
    if (error != SUCCESS) {
      call Radio.start();
    } else if (TOS_NODE_ID == BASE_STATION) {
      call Host.start();
    }
  }

  event void Radio.stopDone(error_t error) {}

  event void Activation.activated(version_t version) {
    call Leds.led0Off();
    call Leds.led1On();
  }

  event void Activation.failed(version_t version) {
    call Leds.led0On();
  }
}
