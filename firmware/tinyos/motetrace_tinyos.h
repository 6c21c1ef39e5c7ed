/* The settings that follow from TinyOS and its platform. motetrace_settings.h includes this. */
#ifndef MOTETRACE_TINYOS_H
#define MOTETRACE_TINYOS_H

#if defined(PLATFORM_MICAZ)
#define MOTETRACE_BOARD micaz
#elif defined(PLATFORM_IRIS)
#define MOTETRACE_BOARD iris
#elif defined(PLATFORM_MICA2DOT)
#define MOTETRACE_BOARD mica2dot
#elif defined(PLATFORM_MICA2)
#define MOTETRACE_BOARD mica2
#else
#error "motetrace runs on the TinyOS platforms micaz, mica2, mica2dot and iris; build for one of them"
#endif

#if defined(MOTETRACE_BAUD)
#error "TinyOS sets the baud rate; define PLATFORM_BAUDRATE in place of MOTETRACE_BAUD"
#elif defined(MOTETRACE_NODE)
#error "the node id is TOS_NODE_ID, which is set when you install; remove MOTETRACE_NODE"
#elif defined(MOTETRACE_UART) || defined(MOTETRACE_TIMER) || defined(MOTETRACE_COMPARE) || \
    defined(MOTETRACE_CLOCK_HZ)
#error "TinyOS owns the UART and the timers; of their MOTETRACE_ settings, keep only MOTETRACE_CLOCK"
#endif

#if defined(PLATFORM_BAUDRATE)
#define MOTETRACE_BAUD PLATFORM_BAUDRATE
#elif defined(PLATFORM_MICA2DOT)
#define MOTETRACE_BAUD 19200
#endif

#ifndef F_CPU
#ifdef PLATFORM_MICA2DOT
#define F_CPU 4000000UL
#else
#define F_CPU 7372800UL
#endif
#endif

#ifndef MOTETRACE_TRANSPORT
#define MOTETRACE_TRANSPORT polled
#elif MOTETRACE__WORD(TRANSPORT) < MOTETRACE__TRANSPORT_polled
#error "TinyOS owns the UART; MOTETRACE_TRANSPORT must be radio, or left out for the serial port"
#endif

#ifndef MOTETRACE_COLLECTION_ID
#define MOTETRACE_COLLECTION_ID 0xE7
#elif MOTETRACE__WORD(TRANSPORT) != MOTETRACE__TRANSPORT_radio
#error "MOTETRACE_COLLECTION_ID is for the radio; set MOTETRACE_TRANSPORT to radio, or remove it"
#elif MOTETRACE_COLLECTION_ID < 0 || MOTETRACE_COLLECTION_ID > 255
#error "MOTETRACE_COLLECTION_ID must be from 0 to 255"
#endif

#define MOTETRACE_COMPARE none
#ifndef MOTETRACE_CLOCK
#define MOTETRACE_CLOCK function
#endif

#if MOTETRACE__WORD(CLOCK) == MOTETRACE__CLOCK_function
#define MOTETRACE_CLOCK_HZ 1024
#elif MOTETRACE__WORD(CLOCK) == MOTETRACE__CLOCK_shared
#define MOTETRACE_TIMER 3
/* As MicaTimer.h has it. */
#if F_CPU <= 4000000
#define MOTETRACE_PRESCALER 1
#endif
#else
#error "TinyOS leaves no timer free; MOTETRACE_CLOCK must be function or shared"
#endif

#endif
