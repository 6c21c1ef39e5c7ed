/** Says when collection can take a packet of the trace. Not for applications. */
interface MotetraceRoute {
  /** Whether the radio is on and packets get through. Ask at least once a second. */
  command bool works();

  /** Whether other packets are waiting to be sent. */
  command bool isBusy();

  /** The last of those has left. */
  event void idle();

  /** The radio has come on, maybe only briefly, or this node has become a root. */
  event void changed();
}
