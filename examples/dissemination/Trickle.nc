/** The timer of RFC 6206: it fires often while the neighbours disagree, and ever less often once they agree. */
interface Trickle {
  /** Starts over with the shortest interval. */
  command void inconsistent();
  /** A neighbour has said what this node would. */
  command void consistent();
  event void fired();
}
