/** The side of collection that faces the serial port. Not for applications. */
interface MotetraceRelay {
  /** Whether this node's trace leaves by its serial port. */
  command bool isBaseStation();

  /** Queues a packet that found no room when it came, if there is room now. */
  command void retry();

  /** The library may have bytes for the serial port. */
  event void due();
}
