#include "threads.h"

#include <stddef.h>

/* r2 to r17, r28 and r29: those that a called function must preserve. */
#define SAVED_REGISTERS 18

typedef struct {
    uint8_t *stack_pointer;
    condition_t condition;
    ticks_t deadline;
} thread_t;

static thread_t threads[2];
static thread_t *running = &threads[0], *other = &threads[1];
/* Interrupt handlers run on it too. */
static uint8_t second_stack[512];

/* Saves the stack pointer in `*from`, and returns into the thread that has left its own in `to`. */
static __attribute__((naked, noinline, noclone)) void switch_stacks(
    __attribute__((unused)) uint8_t **from, __attribute__((unused)) uint8_t *to) {
    __asm__ volatile(
        ".irp n, 2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,28,29\n push r\\n\n .endr\n"
        "movw r30, r24\n"
        "in r0, __SP_L__\n st Z, r0\n"
        "in r0, __SP_H__\n std Z+1, r0\n"
        "cli\n out __SP_L__, r22\n out __SP_H__, r23\n sei\n"
        ".irp n, 29,28,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2\n pop r\\n\n .endr\n"
        "ret" ::: "memory");
}

void threads_run(void (*first)(void), void (*second)(void)) {
    /* As if the second thread had called `switch_stacks` just before its first instruction. */
    uint8_t *top = &second_stack[sizeof second_stack - 1];
    *top-- = (uintptr_t)second;
    *top-- = (uintptr_t)second >> 8;
    *other = (thread_t){top - SAVED_REGISTERS, NULL, timer_now()};
    first();
}

static bool is_satisfied(const thread_t *thread) {
    return thread->condition && thread->condition();
}

static bool is_any_satisfied(void) { return is_satisfied(running) || is_satisfied(other); }

static bool can_run(const thread_t *thread) {
    return is_satisfied(thread) || timer_has_passed(thread->deadline);
}

bool thread_wait(condition_t condition, ticks_t timeout) {
    running->condition = condition;
    running->deadline = timer_now() + timeout;
    bool is_sooner = (int16_t)(running->deadline - other->deadline) < 0;
    timer_wait(is_any_satisfied, is_sooner ? running->deadline : other->deadline);
    /* If both can run, they take turns. */
    if (can_run(other)) {
        thread_t *waiting = running;
        running = other;
        other = waiting;
        switch_stacks(&waiting->stack_pointer, running->stack_pointer);
    }
    return is_satisfied(running);
}

void thread_sleep(ticks_t duration) { thread_wait(NULL, duration); }
