/* Time on Timer3, whose compare units B and C are left to the application. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A count that wraps each 569 ms. No wait may be longer than half of that. */
typedef uint16_t ticks_t;

#define MICROSECONDS(count) ((ticks_t)((count) * (F_CPU / 64ULL) / 1000000))
#define MILLISECONDS(count) MICROSECONDS((count) * 1000ULL)

/* Something to wait for. It is asked with interrupts off, after each interrupt. */
typedef bool (*condition_t)(void);

void timer_start(void);
ticks_t timer_now(void);
bool timer_has_passed(ticks_t deadline);

/* Sleeps until the condition holds, or gives false at the deadline. NULL never holds. */
bool timer_wait(condition_t condition, ticks_t deadline);
void timer_sleep(ticks_t duration);
