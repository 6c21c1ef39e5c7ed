#include "tasks.h"

#include <stddef.h>
#include <util/atomic.h>

#include "../micaz/timer.h"

static task_t *volatile first, *volatile last;

void task_post(task_t *task) {
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
        if (task->is_queued) return;
        task->is_queued = true;
        task->next = NULL;
        if (first) last->next = task;
        else first = task;
        last = task;
    }
}

static bool has_task(void) { return first != NULL; }

void tasks_run(void) {
    for (;;) {
        if (!timer_wait(has_task, timer_now() + MILLISECONDS(250))) continue;
        task_t *task = first;
        ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
            first = task->next;
            task->is_queued = false;
        }
        task->run();
    }
}
