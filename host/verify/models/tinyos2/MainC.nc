/** Initialises and runs the tasks of that with interrupts off, and then signals `booted`. */
module MainC {
  provides interface Boot;
  uses interface Init as SoftwareInit;
}
implementation {
  void boot() @boots() {
    TOS_NODE_ID = verify_address();
    atomic {
      call SoftwareInit.init();
      verify_run_tasks();
    }
    signal Boot.booted();
  }

  default command error_t SoftwareInit.init() { return SUCCESS; }
  default event void Boot.booted() {}
}
