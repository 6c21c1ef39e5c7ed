#include "Timer.h"

/** Takes one firing for each interval: the rest of an interval is added to the wait in the next. */
generic module TrickleP(uint16_t MIN_PERIOD, uint8_t DOUBLINGS, uint8_t REDUNDANCY) {
  provides interface Trickle;
  uses interface Timer<TMilli>;
  uses interface Random;
}
implementation {
  uint8_t doublings;
  uint8_t heard;
  uint32_t rest;

  void beginInterval() {
    uint32_t half = ((uint32_t)MIN_PERIOD << doublings) / 2;
    /* The first half is for listening, or nodes whose intervals are out of step would all speak. */
    uint32_t offset = call Random.rand32() % half;
    call Timer.startOneShot(rest + half + offset);
    rest = half - offset;
    heard = 0;
  }

  command void Trickle.inconsistent() {
    /* Starting over in the shortest interval would let a stream of packets put off the firing for good. */
    if (doublings == 0 && call Timer.isRunning()) return;
    doublings = 0;
    rest = 0;
    beginInterval();
  }

  command void Trickle.consistent() {
    if (heard < REDUNDANCY) heard++;
  }

  event void Timer.fired() {
    bool suppressed = heard >= REDUNDANCY;
    if (doublings < DOUBLINGS) doublings++;
    beginInterval();
    if (!suppressed) signal Trickle.fired();
  }
}
