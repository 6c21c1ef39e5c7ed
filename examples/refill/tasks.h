/* Tasks as in TinyOS: they run in the order of posting, and only interrupts preempt them. */
#pragma once

#include <stdbool.h>

typedef struct task {
    void (*run)(void);
    struct task *next;
    bool is_queued;
} task_t;

/* Does nothing if the task is in the queue already. It is safe in an interrupt handler. */
void task_post(task_t *task);

/* Runs tasks for ever, and sleeps while there are none. */
void tasks_run(void);
