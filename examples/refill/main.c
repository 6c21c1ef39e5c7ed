/* An interrupt takes samples. When it has a batch, it copies it and posts a task that sends it. */
#include <util/atomic.h>

#include "../micaz/micaz.h"
#include "chores.h"
#include "tasks.h"

#define SAMPLE_PERIOD MILLISECONDS(2)
#define BATCH_SAMPLES 4

#ifdef FIXED
#define BUFFERS 4
#else
#define BUFFERS 1 /* The bug: the task may wait for longer than the next batch takes. */
#endif

typedef struct {
    uint16_t number;
    uint16_t samples[BATCH_SAMPLES];
} batch_t;

static batch_t buffers[BUFFERS];
static volatile uint16_t batches_filled;

static void report(void);
static task_t report_task = {.run = report};

ISR(TIMER3_COMPB_vect) {
    static batch_t batch;
    static uint8_t count;
    MOTETRACE(sample);
    OCR3B += SAMPLE_PERIOD;
    uint16_t sample = sensor_result();
    sensor_convert();
    chores_note(sample);
    batch.samples[count++] = sample;
    if (count == BATCH_SAMPLES) {
        MOTETRACE(batch_full);
        count = 0;
        batch.number = batches_filled++;
        buffers[batch.number % BUFFERS] = batch;
        task_post(&report_task);
    }
}

/* Gives the batch's number. Interrupts must be off, or the copy could be half of each of two. */
static PROBED uint16_t take_batch(batch_t *batch) {
#ifdef FIXED
    static uint16_t batches_taken;
    *batch = buffers[batches_taken++ % BUFFERS];
    if (batches_taken != batches_filled) task_post(&report_task);
#else
    *batch = buffers[0];
#endif
    return batch->number;
}

static void report(void) {
    batch_t batch;
    uint16_t number;
    MOTETRACE(report);
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) { number = take_batch(&batch); }
    radio_broadcast(&batch, sizeof batch);
    MOTETRACE(sent, (number, u16, number));
}

int main(void) {
    micaz_start();
    sensor_convert();
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
        OCR3B = timer_now() + SAMPLE_PERIOD;
        ETIFR = _BV(OCF3B);
        ETIMSK |= _BV(OCIE3B);
        chores_start();
    }
    tasks_run();
}
