; The two interrupt handlers. Both end in the drain, which runs with interrupts enabled.

; The next byte for the UART, and the low byte of the address after its last.
motetrace_variable __motetrace_next, 2
motetrace_variable __motetrace_end, 1
; Bit 0: the drain is running. Bit 1: a handler wanted it meanwhile.
motetrace_variable __motetrace_busy, 1
; The UART's handler counts only the low byte of `next`, up to `stop`. That is `end`, or 0 if the
; piece goes on in the page `next_page`.
motetrace_variable __motetrace_stop, 1
motetrace_variable __motetrace_next_page, 1

; Where `in` and `out` reach our own timer, as on an ATmega128, the compare unit that we do not use
; holds a register for half the cycles of the stack. Its low byte leaves the timer's latch alone.
.set .Lhas_spare, 0
.if (.LCRYSTAL | .LSHARED | .LFUNCTION) == 0
  .set .Lspare_register, .LOCR ^ 2
  .if .LOCR < 0x60
    .set .Lhas_spare, 1
  .endif
.endif

; With Z on the stack and SREG in r31: becomes the drain and lets interrupts in, or leaves word for it.
.macro motetrace_claim
    lds r30, __motetrace_busy
    sbrc r30, 0
    rjmp motetrace_leave_word
    ldi r30, 1
    sts __motetrace_busy, r30
    sei
    push r31
.endm

.macro motetrace_uart_handler vector
    .global \vector
    .type \vector, @function
\vector:
    push r31
  .if .Lhas_spare
    motetrace_out .Lspare_register, r30
  .else
    push r30
  .endif
    lds r30, __motetrace_next
    lds r31, __motetrace_next + 1
    ld r31, Z
    motetrace_out .LUDR, r31
    in r31, 0x3f
    inc r30
    out 0x3f, r31
    sts __motetrace_next, r30
    lds r31, __motetrace_stop
    cpse r31, r30
    rjmp 9f
    lds r31, __motetrace_end
    cpse r31, r30
    rjmp 8f
  .if .Lhas_spare
    motetrace_in r30, .Lspare_register
    push r30
  .endif
    in r31, 0x3f
    motetrace_uart_interrupt 0, r30
  .if .LCRYSTAL
    ; From now on the flag says whether this byte has left.
    ldi r30, .LU2X | .LTXC
    motetrace_out .LUCSRA, r30
  .endif
    motetrace_claim
  .if .Lshortcuts
    motetrace_end_of_piece
  .else
    rjmp motetrace_visit
  .endif
8:  sts __motetrace_stop, r31
    lds r31, __motetrace_next_page
    sts __motetrace_next + 1, r31
9:
  .if .Lhas_spare
    motetrace_in r30, .Lspare_register
  .else
    pop r30
  .endif
    pop r31
    reti
    .size \vector, . - \vector
.endm

.macro motetrace_timer_handler vector
    .global \vector
    .type \vector, @function
\vector:
.endm

    .pushsection .text.__motetrace_drain,"ax",@progbits
  .if .LALARM
    motetrace_timer_vector
    push r31
    push r30
    in r31, 0x3f
    motetrace_claim
    .if .Lshortcuts
    motetrace_busy_period
    .endif
  .endif
motetrace_visit:
    .irp register, 0,1,18,19,20,21,22,23,24,25,26,27
    push r\register
    .endr
    clr r1
    ldi r24, 0
    rcall __motetrace_drain
    .irp register, 27,26,25,24,23,22,21,20,19,18,1,0
    pop r\register
    .endr
motetrace_leave:
    cli
    lds r30, __motetrace_busy
    subi r30, 1
    brne 2f
    sts __motetrace_busy, r30
motetrace_restore:
    pop r31
    out 0x3f, r31
    pop r30
    pop r31
    reti
2:  ldi r30, 1
    sts __motetrace_busy, r30
    sei
    rjmp motetrace_visit

motetrace_leave_word:
    ldi r30, 3
    sts __motetrace_busy, r30
    out 0x3f, r31
    sei
    pop r30
    pop r31
    reti

  .if .LPOLLED == 0
    motetrace_uart_vector
  .endif
    .popsection
