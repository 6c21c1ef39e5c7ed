#include "Host.h"

/** Stands for the PC behind the base station. It has one release at the start. The next can come at any time:
 * the end of a reading stands for the operator's command. */
module HostC {
  provides interface StdControl;
  provides interface ImageSource;
  uses interface Read<uint16_t> as Operator;
}
implementation {
  version_t latest = FACTORY_VERSION;
  bool started;

  void release() {
    if (!started || latest == RELEASES) return;
    if (++latest < RELEASES) call Operator.read();
    signal ImageSource.released(latest);
  }

  command error_t StdControl.start() {
    started = TRUE;
    release();
    return SUCCESS;
  }

  command error_t StdControl.stop() {
    started = FALSE;
    return SUCCESS;
  }

  event void Operator.readDone(error_t error, uint16_t value) {
    release();
  }

  command uint16_t ImageSource.size(version_t version) {
    return MAX_CODE;
  }

  command uint8_t ImageSource.byteAt(version_t version, uint16_t offset) {
    return codeOf(version, offset);
  }
}
