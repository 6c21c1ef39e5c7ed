/* The motetrace library for C, C++ and nesC. Compile it with the same -mmcu and -D as the rest.
 *
 * This part sets what settings.S expects. For Rust, the build script sets the same. */
#include <avr/io.h>

#include "motetrace_settings.h"

#ifndef F_CPU
#error "motetrace needs the clock: pass -DF_CPU=7372800UL, or your board's"
#endif
#ifndef __AVR_HAVE_JMP_CALL__
#error "motetrace needs a chip with more than 8 KB of flash"
#endif

; The assembler reads no suffix such as UL.
.macro motetrace_set_decimal symbol, text
  .set \symbol, 0
  .irpc character, \text
    .set .Lknown, 0
    .irpc digit, 0123456789
      .ifc \character, \digit
        .set \symbol, \symbol * 10 + \digit
        .set .Lknown, 1
      .endif
    .endr
    .irpc other, ULul()
      .ifc \character, \other
        .set .Lknown, 1
      .endif
    .endr
    .if .Lknown == 0
      .error "write F_CPU and the MOTETRACE_ rates as plain decimal numbers, such as 8000000UL"
    .endif
  .endr
.endm

motetrace_set_decimal .LCLOCK_HZ, F_CPU
motetrace_set_decimal .LBAUD, MOTETRACE_BAUD
.set .LRING, MOTETRACE_RING
.set .LUART, MOTETRACE_UART
.set .LNODE, MOTETRACE_NODE
.set .LCRYSTAL, (MOTETRACE__WORD(CLOCK) == MOTETRACE__CLOCK_crystal) & 1
.set .LFUNCTION, (MOTETRACE__WORD(CLOCK) == MOTETRACE__CLOCK_function) & 1
.set .LSHARED, (MOTETRACE__WORD(CLOCK) + 1) & 1
.set .LALARM, 1 - (MOTETRACE__WORD(COMPARE) / MOTETRACE__COMPARE_none)
.set .LPOLLED, MOTETRACE__WORD(TRANSPORT) / MOTETRACE__TRANSPORT_polled
.set .LRADIO, MOTETRACE__WORD(TRANSPORT) / MOTETRACE__TRANSPORT_radio
motetrace_set_decimal .LBUDGET, MOTETRACE_BUDGET
.set .LON_TRIGGER, MOTETRACE__WORD(MODE) - 1
.set .LSTEERING, MOTETRACE__WORD(STEERING) - 1
#ifdef __AVR_3_BYTE_PC__
.set .LPC_BYTES, 3
#else
.set .LPC_BYTES, 2
#endif
#ifdef MOTETRACE_FUNCTIONS
.set .LSUM_CODE, 1
#else
.set .LSUM_CODE, 0
#endif

#ifndef MOTETRACE_BOOT_COUNTER
.set .LBOOT_COUNTER, E2END - 1
#else
.ifc MOTETRACE_BOOT_COUNTER, off
  .set .LBOOT_COUNTER, -1
  .if .LSTEERING
    .error "with no boot counter, a command could run again after a reset; remove MOTETRACE_BOOT_COUNTER or MOTETRACE_STEERING"
  .endif
.else
  .set .LBOOT_COUNTER, MOTETRACE_BOOT_COUNTER
  .if .LBOOT_COUNTER >= E2END
    .error "MOTETRACE_BOOT_COUNTER must be off, or the address of two bytes of the EEPROM"
  .endif
.endif
#endif

/* A register's name, with the number of our USART or timer in it. */
#define OF_USART(before, after) NUMBERED(before, MOTETRACE_UART, after)
#define OF_TIMER(before, after) NUMBERED(before, MOTETRACE_TIMER, after)
#define NUMBERED(before, number, after) PASTED(before, number, after)
#define PASTED(before, number, after) before##number##after

#if !OF_USART(UDR, )
#error "this chip has no USART with the number MOTETRACE_UART"
#endif
.set .LUDR, OF_USART(UDR, )
.set .LUCSRA, OF_USART(UCSR, A)
.set .LUCSRB, OF_USART(UCSR, B)
.set .LUCSRC, OF_USART(UCSR, C)
.set .LUBRRL, OF_USART(UBRR, L)
.set .LUBRRH, OF_USART(UBRR, H)
.set .LEECR, EECR
.set .LEEDR, EEDR
.set .LEEAR, EEARL
#ifdef ETIMSK
.set .LMCUSR, MCUCSR
#else
.set .LMCUSR, MCUSR
#endif

#if MOTETRACE__WORD(CLOCK) == MOTETRACE__CLOCK_crystal

#ifndef MOTETRACE_PRESCALER
#define MOTETRACE_PRESCALER 32
#endif
#if MOTETRACE_PRESCALER != 8 && MOTETRACE_PRESCALER != 32 && MOTETRACE_PRESCALER != 64 && \
    MOTETRACE_PRESCALER != 128
#error "on the crystal, MOTETRACE_PRESCALER must be 8, 32, 64 or 128"
#elif MOTETRACE__WORD(COMPARE) != MOTETRACE__COMPARE_a
#error "the crystal's timer needs its interrupt; remove MOTETRACE_COMPARE"
#endif
#ifndef MOTETRACE_CRYSTAL_HZ
#define MOTETRACE_CRYSTAL_HZ 32768
#elif MOTETRACE_CRYSTAL_HZ == 0
#error "MOTETRACE_CLOCK is crystal, but the board has none"
#endif
motetrace_set_decimal .LTIMER_HZ, MOTETRACE_CRYSTAL_HZ
.set .LASSR, ASSR
#ifdef AS0
.set .LAS, AS0
.set .LTCCRA, 0
.set .LTCCRB, TCCR0
.set .LTCNT, TCNT0
.set .LOCR, OCR0
.set .LTIMSK, TIMSK
.set .LOCIE, OCIE0
#define TIMER_VECTOR TIMER0_COMP_vect
#else
.set .LAS, AS2
.set .LTCCRA, TCCR2A
.set .LTCCRB, TCCR2B
.set .LTCNT, TCNT2
.set .LOCR, OCR2A
.set .LTIMSK, TIMSK2
.set .LOCIE, OCIE2A
#define TIMER_VECTOR TIMER2_COMPA_vect
#endif

#elif MOTETRACE__WORD(CLOCK) == MOTETRACE__CLOCK_function

#if !defined(MOTETRACE_CLOCK_HZ) || MOTETRACE_CLOCK_HZ < 512 || MOTETRACE_CLOCK_HZ > 1000000
#error "set MOTETRACE_CLOCK_HZ to the rate of motetrace_clock(), from 512 to 1000000"
#elif MOTETRACE__WORD(COMPARE) != MOTETRACE__COMPARE_none
#error "MOTETRACE_CLOCK=function has no interrupt; remove MOTETRACE_COMPARE"
#elif defined(MOTETRACE_PRESCALER)
#error "MOTETRACE_CLOCK=function has no prescaler; remove MOTETRACE_PRESCALER"
#endif
#define MOTETRACE_PRESCALER 1
motetrace_set_decimal .LTIMER_HZ, MOTETRACE_CLOCK_HZ

#else

#ifndef MOTETRACE_PRESCALER
#define MOTETRACE_PRESCALER 8
#endif
#if MOTETRACE_PRESCALER != 1 && MOTETRACE_PRESCALER != 8 && MOTETRACE_PRESCALER != 64
#error "MOTETRACE_PRESCALER must be 1, 8 or 64"
#elif !OF_TIMER(TCNT, H)
#error "this chip has no 16-bit timer with the number MOTETRACE_TIMER"
#endif
.set .LTIMER_HZ, .LCLOCK_HZ
.set .LTCCRA, OF_TIMER(TCCR, A)
.set .LTCCRB, OF_TIMER(TCCR, B)
.set .LTCNT, OF_TIMER(TCNT, L)
#if defined(ETIMSK) && MOTETRACE_TIMER == 3
.set .LTIMSK, ETIMSK
#elif defined(TIMSK)
.set .LTIMSK, TIMSK
#else
.set .LTIMSK, OF_TIMER(TIMSK, )
#endif
#if MOTETRACE__WORD(COMPARE) == MOTETRACE__COMPARE_b
.set .LOCR, OF_TIMER(OCR, BL)
.set .LOCIE, OF_TIMER(OCIE, B)
#define TIMER_VECTOR OF_TIMER(TIMER, _COMPB_vect)
#else
.set .LOCR, OF_TIMER(OCR, AL)
.set .LOCIE, OF_TIMER(OCIE, A)
#define TIMER_VECTOR OF_TIMER(TIMER, _COMPA_vect)
#endif

#endif

.irp shift, 0,3,5,6,7
  .if (1 << \shift) == MOTETRACE_PRESCALER
    .set .LSHIFT, \shift
  .endif
.endr

.macro motetrace_board_and_mcu
#ifdef MOTETRACE_BOARD
    .asciz MOTETRACE__TEXT(MOTETRACE_BOARD)
#else
    .byte 0
#endif
    .asciz MOTETRACE__TEXT(__AVR_DEVICE_NAME__)
.endm

.macro motetrace_uart_vector
#ifdef USART_UDRE_vect
    motetrace_uart_handler USART_UDRE_vect
#else
    motetrace_uart_handler OF_USART(USART, _UDRE_vect)
#endif
.endm

.macro motetrace_receiver_vector
#ifdef USART_RX_vect
    motetrace_receiver_handler USART_RX_vect
#else
    motetrace_receiver_handler OF_USART(USART, _RX_vect)
#endif
.endm

.macro motetrace_timer_vector
    motetrace_timer_handler TIMER_VECTOR
.endm

#include "../asm/settings.S"

.set .Lbaud_error, .LCLOCK_HZ / 8 / .LBIT_CYCLES - .LBAUD
.if (.LPOLLED == 0) && ((.Lbaud_error > .LBAUD / 50) || (-.Lbaud_error > .LBAUD / 50))
    .warning "MOTETRACE_BAUD is more than 2% off at this F_CPU, so bytes may be garbled; choose a rate that divides the clock"
.endif

#include "../asm/macros.S"
#include "../asm/state.S"
#include "../asm/ring.S"
#include "../asm/full.S"
#include "../asm/start.S"
#include "../asm/drain.S"
#include "../asm/time.S"
#include "../asm/compose.S"
#include "../asm/entries.S"
#include "../asm/header.S"
#include "../asm/radio.S"
#include "../asm/pack.S"
#include "../asm/relay.S"
#include "../asm/recorder.S"
#include "../asm/seal.S"
#include "../asm/commands.S"
#include "../asm/steering.S"
#include "../asm/shortcuts.S"
#include "../asm/interrupts.S"
#include "../asm/requests.S"
#include "../asm/sleep.S"
#include "../asm/table.S"
#ifdef MOTETRACE_FUNCTIONS
#include "../asm/functions.S"
#endif

#if MOTETRACE__WORD(CLOCK) == MOTETRACE__CLOCK_function
motetrace_variable __motetrace_reading, 2

; Calls the application's clock with interrupts off, and restores SREG from r0. This changes Z.
;
; All share the latest reading, so times rise through the ring even if an interrupt traces next.
motetrace_function __motetrace_read_clock
    .irp register, 18,19,20,21,22,23,24,25,26,27,0
    push r\register
    .endr
    cli
    call motetrace_clock
    sts __motetrace_reading, r24
    sts __motetrace_reading + 1, r25
    pop r0
    motetrace_unlock
    .irp register, 27,26,25,24,23,22,21,20,19,18
    pop r\register
    .endr
    ret
motetrace_end __motetrace_read_clock
#endif
