#include "motetrace_ctp.h"

/**
 * Judges CTP's queue and route by its debugging hooks, since no interface tells of them: CTP keeps a
 * parent that never answers, and its `isCongested` is a constant in most releases.
 */
module MotetraceRouteP {
  provides {
    interface MotetraceRoute as Route;
    interface CollectionDebug as Hooks;
  }
  uses {
    interface SplitControl as RadioControl;
    interface CtpInfo;
    interface CtpCongestion;
    interface LocalTime<TMilli>;
  }
}
implementation {
  enum {
    // No hook follows a packet that the application intercepts, so a busy queue must time out.
    MOTETRACE_BUSY_TIME = 1024,
    MOTETRACE_CONGESTED_TIME = 2 * 1024,
    // Each try costs 30 transmissions, for which the application's packets wait.
    MOTETRACE_UNANSWERED_TIME = 8 * 1024,
    MOTETRACE_BROKEN_TIME = 30 * 1024,
    // In tenths of a transmission. One packet that is given up adds about 80 to its link.
    MOTETRACE_ETX_LEAP = 50
  };

  typedef struct {
    uint32_t start;
    uint16_t length;
  } motetrace_pause_t;

  motetrace_pause_t busy, congested, unanswered, broken;
  bool radioOn, justReceived;
  /** The least that the parent has advertised since its last leap. */
  uint16_t leastEtx = 0xFFFF;

  void begin(motetrace_pause_t *pause, uint16_t length) __attribute__((noinline)) {
    pause->start = call LocalTime.get();
    pause->length = length;
  }

  bool lasts(motetrace_pause_t *pause) __attribute__((noinline)) {
    if (pause->length != 0 && call LocalTime.get() - pause->start >= pause->length) {
      pause->length = 0;
    }
    return pause->length != 0;
  }

  /**
   * A parent acknowledges also what it cannot pass on, but the cost that it advertises then leaps.
   * That cost takes many minutes to sink again, so its height says little.
   */
  void watch(am_addr_t parent) {
    uint8_t index;
    for (index = 0; index < call CtpInfo.numNeighbors(); index++) {
      if (call CtpInfo.getNeighborAddr(index) == parent) {
        uint16_t etx = call CtpInfo.getNeighborRouteQuality(index) -
                       call CtpInfo.getNeighborLinkQuality(index);
        if (etx < leastEtx) {
          leastEtx = etx;
        } else if (etx - leastEtx > MOTETRACE_ETX_LEAP) {
          leastEtx = etx;
          begin(&broken, MOTETRACE_BROKEN_TIME);
        }
      }
    }
  }

  command bool Route.works() {
    am_addr_t parent;
    if (!radioOn || call CtpInfo.getParent(&parent) != SUCCESS) {
      return FALSE;
    }
    watch(parent);
    return !lasts(&unanswered) && !lasts(&broken) && !lasts(&congested) &&
           !call CtpCongestion.isCongested() && !call CtpInfo.isNeighborCongested(parent);
  }

  command bool Route.isBusy() { return lasts(&busy); }

  event void RadioControl.startDone(error_t error) {
    radioOn |= error == SUCCESS;
    signal Route.changed();
  }

  event void RadioControl.stopDone(error_t error) { radioOn &= error != SUCCESS; }

  command error_t Hooks.logEvent(uint8_t code) {
    if (code == NET_C_FE_SEND_QUEUE_FULL) {
      begin(&congested, MOTETRACE_CONGESTED_TIME);
    } else if (code == NET_C_FE_SENDQUEUE_EMPTY && !justReceived) {
      // Right after a packet has come in, this hook means that another is on the air.
      busy.length = 0;
      signal Route.idle();
    }
    return SUCCESS;
  }

  command error_t Hooks.logEventMsg(uint8_t code, uint16_t seq, am_addr_t origin, am_addr_t node) {
    justReceived = code == NET_C_FE_RCV_MSG;
    begin(&busy, MOTETRACE_BUSY_TIME);
    if (code == NET_C_FE_SENT_MSG || code == NET_C_FE_FWD_MSG) {
      unanswered.length = 0;
    } else if (code == NET_C_FE_SENDDONE_FAIL_ACK_SEND || code == NET_C_FE_SENDDONE_FAIL_ACK_FWD) {
      begin(&unanswered, MOTETRACE_UNANSWERED_TIME);
    } else if (code == NET_C_FE_LOOP_DETECTED) {
      begin(&congested, MOTETRACE_CONGESTED_TIME);
    }
    return SUCCESS;
  }

  command error_t Hooks.logEventSimple(uint8_t code, uint16_t a) { return SUCCESS; }

  command error_t Hooks.logEventDbg(uint8_t code, uint16_t a, uint16_t b, uint16_t c) {
    return SUCCESS;
  }

  command error_t Hooks.logEventRoute(uint8_t code, am_addr_t parent, uint8_t hops, uint16_t etx) {
    if (code == NET_C_TREE_NEW_PARENT) {
      signal Route.changed();
    }
    return SUCCESS;
  }
}
