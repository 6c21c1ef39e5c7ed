/* Two threads, each with its own stack. One runs until it waits, and then the other may. */
#pragma once

#include "../micaz/timer.h"

/* Neither function may return. The first goes on with the caller's stack. */
void threads_run(void (*first)(void), void (*second)(void));

/* Waits until the condition holds, or gives false after the timeout. NULL never holds. */
bool thread_wait(condition_t condition, ticks_t timeout);
void thread_sleep(ticks_t duration);
