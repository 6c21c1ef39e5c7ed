/** Says when the library may have bytes to send. Not for applications. */
interface MotetraceClock {
  /** Asks for `due`. Unless the trace is `cabled`, records that wait are no reason to hurry. */
  command void wait(bool cabled);

  /** Says that the drain is about to run, so that its own reading of the clock is no news. */
  command void wake();

  async event void due();
}
