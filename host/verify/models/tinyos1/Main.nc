/** Initialises and starts with interrupts off. */
module Main {
  uses interface StdControl;
}
implementation {
  void boot() @boots() {
    TOS_LOCAL_ADDRESS = verify_address();
    atomic {
      call StdControl.init();
      call StdControl.start();
    }
  }

  default command result_t StdControl.init() { return SUCCESS; }
  default command result_t StdControl.start() { return SUCCESS; }
}
