/* The settings and their defaults, for C and for the assembler.
 *
 * Give them with -D, or in a file motetrace_config.h on the include path. */
#ifndef MOTETRACE_SETTINGS_H
#define MOTETRACE_SETTINGS_H

/* The preprocessor of nesC cannot look for the file, so there the make fragment does. */
#if defined(MOTETRACE__HAS_CONFIG)
#include "motetrace_config.h"
#elif defined(__has_include) && !defined(NESC)
#if __has_include("motetrace_config.h")
#include "motetrace_config.h"
#endif
#endif

#define MOTETRACE__JOIN(a, b) MOTETRACE__JOINED(a, b)
#define MOTETRACE__JOINED(a, b) a##b
#define MOTETRACE__TEXT(...) MOTETRACE__AS_TEXT(__VA_ARGS__)
#define MOTETRACE__AS_TEXT(...) #__VA_ARGS__

/* The number of a setting's word, from 1. In an #if, a wrong word gives 0. */
#define MOTETRACE__WORD(setting) MOTETRACE__JOIN(MOTETRACE__##setting##_, MOTETRACE_##setting)
#define MOTETRACE__TRANSPORT_interrupt 1
#define MOTETRACE__TRANSPORT_polled 2
#define MOTETRACE__TRANSPORT_radio 3
#define MOTETRACE__CLOCK_own 1
#define MOTETRACE__CLOCK_shared 2
#define MOTETRACE__CLOCK_crystal 3
#define MOTETRACE__CLOCK_function 4
#define MOTETRACE__COMPARE_a 1
#define MOTETRACE__COMPARE_b 2
#define MOTETRACE__COMPARE_none 3
#define MOTETRACE__MODE_stream 1
#define MOTETRACE__MODE_recorder 2
#define MOTETRACE__STEERING_off 1
#define MOTETRACE__STEERING_on 2
#define MOTETRACE__IDS_short 1
#define MOTETRACE__IDS_long 2
#define MOTETRACE__FORM_call 1
#define MOTETRACE__FORM_inline 2
#define MOTETRACE__LEVEL_trace 1
#define MOTETRACE__LEVEL_debug 2
#define MOTETRACE__LEVEL_info 3
#define MOTETRACE__LEVEL_warn 4
#define MOTETRACE__LEVEL_error 5
#define MOTETRACE__LEVEL_off 6

#ifdef MOTETRACE__TINYOS
#include "motetrace_tinyos.h"
#endif

#ifndef MOTETRACE_UART
#define MOTETRACE_UART 0
#endif
#ifndef MOTETRACE_BAUD
#define MOTETRACE_BAUD 57600
#endif
#ifndef MOTETRACE_TRANSPORT
#define MOTETRACE_TRANSPORT interrupt
#endif
#ifndef MOTETRACE_BUDGET
#define MOTETRACE_BUDGET 30
#endif
#ifndef MOTETRACE_TIMER
#define MOTETRACE_TIMER 1
#endif
#ifndef MOTETRACE_CLOCK
#define MOTETRACE_CLOCK own
#endif
#ifndef MOTETRACE_MODE
#define MOTETRACE_MODE stream
#endif
#ifndef MOTETRACE_STEERING
#define MOTETRACE_STEERING off
#endif
#ifndef MOTETRACE_RING
#define MOTETRACE_RING 256
#endif
#ifndef MOTETRACE_NODE
#define MOTETRACE_NODE 0
#endif
#ifndef MOTETRACE_LEVEL
#define MOTETRACE_LEVEL trace
#endif
#ifndef MOTETRACE_IDS
#define MOTETRACE_IDS short
#endif
#ifndef MOTETRACE_FORM
#define MOTETRACE_FORM call
#endif
#ifndef MOTETRACE_COMPARE
#if MOTETRACE__WORD(CLOCK) == MOTETRACE__CLOCK_function
#define MOTETRACE_COMPARE none
#else
#define MOTETRACE_COMPARE a
#endif
#endif

#if !MOTETRACE__WORD(TRANSPORT)
#error "MOTETRACE_TRANSPORT must be interrupt, polled or radio"
#elif MOTETRACE_BUDGET < 1 || MOTETRACE_BUDGET > 6000
#error "MOTETRACE_BUDGET must be from 1 to 6000 packets a minute"
#elif !MOTETRACE__WORD(CLOCK)
#error "MOTETRACE_CLOCK must be own, shared, crystal or function"
#elif !MOTETRACE__WORD(COMPARE)
#error "MOTETRACE_COMPARE must be a, b or none"
#elif !MOTETRACE__WORD(MODE)
#error "MOTETRACE_MODE must be stream or recorder"
#elif !MOTETRACE__WORD(STEERING)
#error "MOTETRACE_STEERING must be off or on"
#elif !MOTETRACE__WORD(IDS)
#error "MOTETRACE_IDS must be short or long"
#elif !MOTETRACE__WORD(FORM)
#error "MOTETRACE_FORM must be call or inline"
#elif !MOTETRACE__WORD(LEVEL)
#error "MOTETRACE_LEVEL must be trace, debug, info, warn, error or off"
#elif MOTETRACE_RING < 64 || MOTETRACE_RING > 4096 || (MOTETRACE_RING & (MOTETRACE_RING - 1))
#error "MOTETRACE_RING must be 64, 128, 256, 512, 1024, 2048 or 4096"
#endif

#define MOTETRACE__POLLED (MOTETRACE__WORD(TRANSPORT) >= MOTETRACE__TRANSPORT_polled)
#define MOTETRACE__STEERS (MOTETRACE__WORD(STEERING) == MOTETRACE__STEERING_on)
#define MOTETRACE__RADIO (MOTETRACE__WORD(TRANSPORT) == MOTETRACE__TRANSPORT_radio)

#endif
