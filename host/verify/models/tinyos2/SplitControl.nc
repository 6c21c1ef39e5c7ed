interface SplitControl {
  command error_t start();
  command error_t stop();
  event void startDone(error_t error);
  event void stopDone(error_t error);
}
