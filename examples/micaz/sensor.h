/* The ADC. */
#pragma once

#include <avr/io.h>
#include <stdint.h>

typedef enum { SENSOR_LIGHT = 1, SENSOR_BANDGAP = 30 } sensor_t;

static inline void sensor_select(sensor_t sensor) {
    ADMUX = sensor;
    ADCSRA = _BV(ADEN) | _BV(ADPS2) | _BV(ADPS1);
}

/* Starts a conversion, which takes 113 us. */
static inline void sensor_convert(void) { ADCSRA |= _BV(ADSC); }

static inline uint16_t sensor_result(void) {
    loop_until_bit_is_clear(ADCSRA, ADSC);
    return ADC;
}

static inline uint16_t sensor_read(void) {
    sensor_convert();
    return sensor_result();
}
