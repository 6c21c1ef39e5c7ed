#include "chores.h"

#include <string.h>
#include <util/atomic.h>

#include "../micaz/micaz.h"
#include "tasks.h"

#define MAX_HISTORY 128

static uint16_t history[MAX_HISTORY], median;
static uint8_t history_length;

void chores_note(uint16_t sample) {
    if (history_length < MAX_HISTORY) history[history_length++] = sample;
}

/* Its time grows with the square of the count. */
static void sort(uint16_t *values, uint8_t count) {
    for (uint16_t *end = values + count; values < end; values++) {
        uint16_t *least = values;
        for (uint16_t *next = values + 1; next < end; next++) {
            if (*next < *least) least = next;
        }
        uint16_t displaced = *values;
        *values = *least;
        *least = displaced;
    }
}

static void summarize(void) {
    static uint16_t samples[MAX_HISTORY];
    uint8_t count;
    MOTETRACE(summarize);
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
        count = history_length;
        memcpy(samples, history, count * sizeof *samples);
        history_length = 0;
    }
    sort(samples, count);
    median = samples[count / 2];
    MOTETRACE(summary, (median, u16, median));
}

static void beacon(void) {
    MOTETRACE(beacon);
    radio_broadcast(&median, sizeof median);
}

static task_t summarize_task = {.run = summarize}, beacon_task = {.run = beacon};

/* Both chores come at random times, so that neighbours do not fall into step. */
static ticks_t summary_interval(void) {
    return random_between(MILLISECONDS(20), MILLISECONDS(175));
}

ISR(TIMER3_COMPC_vect) {
    MOTETRACE(summary_timer);
    OCR3C += summary_interval();
    task_post(&summarize_task);
}

/* Each 36 ms. */
ISR(TIMER2_OVF_vect) {
    static uint8_t overflows_left = 1;
    if (--overflows_left) return;
    MOTETRACE(beacon_timer);
    overflows_left = random_between(2, 6);
    task_post(&beacon_task);
}

void chores_start(void) {
    OCR3C = timer_now() + summary_interval();
    ETIFR = _BV(OCF3C);
    ETIMSK |= _BV(OCIE3C);
    TCCR2 = _BV(CS22) | _BV(CS20);
    TIMSK |= _BV(TOIE2);
}
