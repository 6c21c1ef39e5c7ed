#include "motetrace_ctp.h"

/* Over the radio, an event for each packet or beacon would use up the budget. */
#if MOTETRACE__RADIO && !defined(MOTETRACE_GROUP_ctp_packets)
#define MOTETRACE_GROUP_ctp_packets 0
#endif
#if MOTETRACE__RADIO && !defined(MOTETRACE_GROUP_ctp_beacons)
#define MOTETRACE_GROUP_ctp_beacons 0
#endif

/**
 * Makes a named event of each of CTP's debugging hooks:
 *
 *     components MotetraceCtpDebugC;
 *     CollectionC.CollectionDebug -> MotetraceCtpDebugC;
 *
 * The trace's own packets make no events, or each would cause the next.
 */
module MotetraceCtpDebugC {
  provides interface CollectionDebug as Hooks;
}
implementation {
  /** The packet that came in last. The hooks that discard one follow at once, and do not name it. */
  am_addr_t lastOrigin;
  uint8_t lastSeq;
  /** Whether one of the application's packets has left the queue since it was last empty. */
  bool used;

  bool isTraces(am_addr_t origin) { return MOTETRACE__RADIO && origin >= MOTETRACE_FIRST_ORIGIN; }

#define MOTETRACE__DISCARD(options)                                    \
  if (!isTraces(lastOrigin)) {                                         \
    MOTETRACE(options, (origin, u16, lastOrigin), (seq, u8, lastSeq)); \
  }

  command error_t Hooks.logEvent(uint8_t code) {
    switch (code) {
    case NET_C_FE_NO_ROUTE:
      MOTETRACE((ctp_no_route, warn, ctp_routes));
      break;
    case NET_C_FE_SENDQUEUE_EMPTY:
      if (used) {
        used = FALSE;
        MOTETRACE((ctp_queue_empty, trace, ctp_packets));
      }
      break;
    case NET_C_FE_DUPLICATE_CACHE:
      MOTETRACE__DISCARD((ctp_duplicate_sent, debug, ctp_packets))
      break;
    case NET_C_FE_DUPLICATE_QUEUE:
      MOTETRACE__DISCARD((ctp_duplicate_queued, debug, ctp_packets))
      break;
    case NET_C_FE_DUPLICATE_CACHE_AT_SEND:
      MOTETRACE((ctp_duplicate_at_send, debug, ctp_packets));
      break;
    case NET_C_FE_MSG_POOL_EMPTY:
      MOTETRACE__DISCARD((ctp_no_buffer, debug, ctp_packets))
      break;
    case NET_C_FE_QENTRY_POOL_EMPTY:
      MOTETRACE__DISCARD((ctp_no_entry, debug, ctp_packets))
      break;
    case NET_C_FE_SEND_QUEUE_FULL:
      MOTETRACE__DISCARD((ctp_queue_full, warn, ctp_drops))
      break;
    case NET_C_FE_SUBSEND_SIZE:
      MOTETRACE((ctp_truncated, error, ctp_faults));
      break;
    case NET_C_FE_PUT_MSGPOOL_ERR:
      MOTETRACE((ctp_put_buffer_failed, error, ctp_faults));
      break;
    case NET_C_FE_PUT_QEPOOL_ERR:
      MOTETRACE((ctp_put_entry_failed, error, ctp_faults));
      break;
    // CTP signals each of these two for the other's pool.
    case NET_C_FE_GET_MSGPOOL_ERR:
      MOTETRACE((ctp_get_entry_failed, error, ctp_faults));
      break;
    case NET_C_FE_GET_QEPOOL_ERR:
      MOTETRACE((ctp_get_buffer_failed, error, ctp_faults));
      break;
    default:
      MOTETRACE((ctp_other, info, ctp_other), (code, u8, code));
    }
    return SUCCESS;
  }

#define MOTETRACE__HOP(options) \
  MOTETRACE(options, (origin, u16, origin), (seq, u8, seq), (parent, u16, node))

  command error_t Hooks.logEventMsg(uint8_t code, uint16_t seq, am_addr_t origin, am_addr_t node) {
    if (code == NET_C_FE_RCV_MSG) {
      lastOrigin = origin;
      lastSeq = (uint8_t)seq;
    }
    // The application may call this with codes of its own, whose second number is no origin.
    if (isTraces(origin) && code >= NET_C_FE_LOOP_DETECTED && code <= NET_C_FE_SENDDONE_FAIL_ACK_FWD) {
      return SUCCESS;
    }
    switch (code) {
    case NET_C_FE_RCV_MSG:
      MOTETRACE((ctp_received, debug, ctp_packets), (origin, u16, origin), (seq, u8, seq), (hops, u8, node));
      break;
    case NET_C_FE_SENT_MSG:
      used = TRUE;
      MOTETRACE((ctp_sent, debug, ctp_packets), (seq, u8, seq), (parent, u16, node));
      break;
    case NET_C_FE_FWD_MSG:
      used = TRUE;
      MOTETRACE__HOP((ctp_forwarded, debug, ctp_packets));
      break;
    case NET_C_FE_SENDDONE_WAITACK:
      MOTETRACE__HOP((ctp_no_ack, trace, ctp_packets));
      break;
    case NET_C_FE_SENDDONE_FAIL:
      MOTETRACE__HOP((ctp_radio_failed, debug, ctp_packets));
      break;
    case NET_C_FE_SENDDONE_FAIL_ACK_SEND:
      used = TRUE;
      MOTETRACE((ctp_send_dropped, warn, ctp_drops), (seq, u8, seq), (parent, u16, node));
      break;
    case NET_C_FE_SENDDONE_FAIL_ACK_FWD:
      used = TRUE;
      MOTETRACE__HOP((ctp_forward_dropped, warn, ctp_drops));
      break;
    case NET_C_FE_LOOP_DETECTED:
      MOTETRACE((ctp_loop, warn, ctp_routes), (origin, u16, origin), (seq, u8, seq));
      break;
    default:
      MOTETRACE((ctp_other, info, ctp_other), (code, u8, code),
                (a, u16, seq), (b, u16, origin), (c, u16, node));
    }
    return SUCCESS;
  }

  command error_t Hooks.logEventSimple(uint8_t code, uint16_t a) {
    MOTETRACE((ctp_other, info, ctp_other), (code, u8, code), (a, u16, a));
    return SUCCESS;
  }

  command error_t Hooks.logEventDbg(uint8_t code, uint16_t a, uint16_t b, uint16_t c) {
    if (code == NET_C_TREE_NEW_PARENT) {
      MOTETRACE((ctp_new_parent, info, ctp_routes), (parent, u16, a), (parent_etx, u16, b), (etx, u16, c));
    } else {
      MOTETRACE((ctp_other, info, ctp_other), (code, u8, code), (a, u16, a), (b, u16, b), (c, u16, c));
    }
    return SUCCESS;
  }

  command error_t Hooks.logEventRoute(uint8_t code, am_addr_t parent, uint8_t hops, uint16_t etx) {
    if (code == NET_C_TREE_SENT_BEACON) {
      MOTETRACE((ctp_beacon, debug, ctp_beacons), (parent, u16, parent), (etx, u16, etx));
    } else if (code == NET_C_TREE_NEW_PARENT && etx == 0) {
      MOTETRACE((ctp_root, info, ctp_routes));
    } else {
      MOTETRACE((ctp_other, info, ctp_other), (code, u8, code),
                (a, u16, parent), (b, u8, hops), (c, u16, etx));
    }
    return SUCCESS;
  }
}
