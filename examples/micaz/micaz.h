/* The drivers that the examples in C share. */
#pragma once

#include <avr/interrupt.h>

#include "motetrace.h"
#include "radio.h"
#include "random.h"
#include "sensor.h"
#include "timer.h"

/* Keeps a function whole and under its own name, so that a probe sees each call. */
#define PROBED __attribute__((noinline, noclone))

static inline void micaz_start(void) {
    random_start();
    motetrace_init();
    timer_start();
    sei();
    radio_start(motetrace_node_id());
    sensor_select(SENSOR_LIGHT);
}
