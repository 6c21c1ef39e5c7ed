/* The inline form of a trace point: the instructions of its routine, in place. Not for users. */
#ifndef MOTETRACE_INLINE_H
#define MOTETRACE_INLINE_H

#include "motetrace_settings.h"

/* With other settings the routine is too long to repeat, and each trace point is a call. */
#if MOTETRACE__WORD(FORM) == MOTETRACE__FORM_inline && MOTETRACE_RING == 256 &&  \
    MOTETRACE__WORD(CLOCK) <= MOTETRACE__CLOCK_shared && !MOTETRACE__RADIO && \
    MOTETRACE__WORD(MODE) == MOTETRACE__MODE_stream

#include <avr/io.h>

#define MOTETRACE__TIMER_COUNT _SFR_MEM_ADDR(MOTETRACE__JOIN(TCNT, MOTETRACE_TIMER))

/* With the id in r26 and r27. Arguments that are in memory still take the `call`. */
#define MOTETRACE__IN_ITS_FORM(is_long, call)                                    \
    ".if %[size] <= 8\n"                                                         \
    "in r0, 0x3f\n"                                                              \
    "cli\n"                                                                      \
    "lds r30, __motetrace_head\n"                                                \
    "lds r31, __motetrace_limit\n"                                               \
    "sub r31, r30\n"                                                             \
    "cpi r31, 3 + " is_long " + %[size]\n"                                       \
    "brsh 2f\n"                                                                  \
    "call __motetrace_drop\n"                                                    \
    "rjmp 3f\n"                                                                  \
    "2: ldi r31, hi8(__motetrace_ring)\n"                                        \
    "cpi r30, lo8(__motetrace_ring)\n"                                           \
    "adc r31, r1\n"                                                              \
    ".if " is_long "\n"                                                          \
    "st Z+, r27\n"                                                               \
    ".endif\n"                                                                   \
    "st Z+, r26\n"                                                               \
    ".irp address, %[timer], %[timer]+1\n"                                       \
    ".if %[timer] < 0x60\n"                                                      \
    "in r26, \\address - 0x20\n"                                                 \
    ".else\n"                                                                    \
    "lds r26, \\address\n"                                                       \
    ".endif\n"                                                                   \
    "st Z+, r26\n"                                                               \
    ".endr\n"                                                                    \
    ".irp register, 18,19,20,21,22,23,24,25\n"                                   \
    ".if \\register + %[size] > 25\n"                                            \
    "st Z+, r\\register\n"                                                       \
    ".endif\n"                                                                   \
    ".endr\n"                                                                    \
    "sts __motetrace_head, r30\n"                                                \
    "out 0x3f, r0\n"                                                             \
    "3:\n"                                                                       \
    ".else\n" call "\n.endif"

#else

#define MOTETRACE__TIMER_COUNT 0
#define MOTETRACE__IN_ITS_FORM(is_long, call) call

#endif

#endif
