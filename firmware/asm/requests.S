; What the application can ask of the drain. `interrupts.S` explains `busy`.

; void request(uint8_t flags): a visit from any context. If the drain is running, it goes round again.
motetrace_function __motetrace_request
    motetrace_lock
    lds r25, __motetrace_started
    tst r25
    breq 3f
    lds r25, __motetrace_busy
    sbrs r25, 0
    rjmp 2f
    ldi r25, 3
    rjmp 3f
__motetrace_last_visit:
    ldi r24, 0
    motetrace_lock
2:  ldi r25, 1
    sts __motetrace_busy, r25
    motetrace_unlock
    call __motetrace_drain
    motetrace_lock
    ldi r24, 0
    lds r25, __motetrace_busy
    sbrc r25, 1
    rjmp 2b
    ldi r25, 0
3:  sts __motetrace_busy, r25
    motetrace_unlock
    ret
motetrace_end __motetrace_request

; void seize(void): for a panic. Interrupts stay off, and a visit that was interrupted never resumes.
motetrace_function __motetrace_seize
    cli
  .if .LRADIO == 0
    lds r24, __motetrace_busy
    cpse r24, r1
    call __motetrace_unseal
  .endif
    sts __motetrace_busy, r1
    ret
motetrace_end __motetrace_seize

; Points Z at the next byte to send, and sets the Z flag if there is none. This changes r24.
.macro motetrace_point_at_next
    lds r30, __motetrace_next
    lds r31, __motetrace_next + 1
    lds r24, __motetrace_end
    cp r24, r30
.endm

.if .LPOLLED

; int16_t peek(uint8_t flags): the next byte to send, or -1.
motetrace_function __motetrace_peek
    mov r22, r24
    rcall 2f
    sbrs r25, 7
    ret
    mov r24, r22
  .if .LRADIO
    call __motetrace_queue_own
  .else
    call __motetrace_request
  .endif
2:  motetrace_lock
    motetrace_point_at_next
    motetrace_point r24, r25, 0xFFFF
    breq 3f
    ld r24, Z
    ldi r25, 0
3:  motetrace_unlock
    ret
motetrace_end __motetrace_peek

; void take(void): that byte has been sent.
motetrace_function __motetrace_take
    motetrace_lock
    motetrace_point_at_next
    breq 2f
    adiw r30, 1
    sts __motetrace_next, r30
    sts __motetrace_next + 1, r31
2:  motetrace_unlock
    ret
motetrace_end __motetrace_take

; uint8_t pending(void): not 0 if there are bytes to take, now or after a later visit.
motetrace_function __motetrace_pending
    motetrace_lock
    motetrace_point_at_next
    sub r24, r30
    lds r25, __motetrace_state + .Lstage
    or r24, r25
  .if .LRECORDER
    lds r25, __motetrace_phase
    or r24, r25
  .endif
  .if .LRADIO
    lds r25, __motetrace_message_length
    or r24, r25
  .endif
  .if .LSTEERING
    lds r25, __motetrace_ack_due
    or r24, r25
  .endif
  .if .LON_TRIGGER == 0
    motetrace_load r30, r31, __motetrace_head
    lds r25, __motetrace_state + .Lcursor
    cp r30, r25
    .if .LWIDE
    lds r25, __motetrace_state + .Lcursor + 1
    cpc r31, r25
    .endif
    breq 2f
    ldi r24, 1
  .endif
2:  motetrace_unlock
    ret
motetrace_end __motetrace_pending

.else

; void flush(void): does the UART handler's work by polling, until nothing waits.
motetrace_function __motetrace_flush
  .if .LRECORDER
    call __motetrace_trigger
  .endif
__motetrace_send_all:
    motetrace_lock
    lds r24, __motetrace_started
    lds r25, __motetrace_busy
    cp r25, r24
    brsh 8f
    sts __motetrace_busy, r24
    motetrace_uart_interrupt 0, r24
    motetrace_unlock
    push r28
    push r29
    ; Interrupts could refill the ring for ever. This is more than a full one takes on the wire.
    motetrace_point r28, r29, 4*.LRING+400
    ; With a hello, a host can decode even a mote that stops right after its boot.
    ldi r24, .Lannounce
2:  ori r24, 1 << .Lhurried
    call __motetrace_drain
  .if .LRECORDER
    ; On most chips the watchdog runs on after its reset, at its shortest period.
    lds r24, __motetrace_phase
    sbrc r24, .Lpast
    wdr
  .endif
    motetrace_lock
    motetrace_point_at_next
    breq 4f
    motetrace_in r24, .LUCSRA
    andi r24, .LUDRE
    breq 3f
    ld r24, Z+
    motetrace_out .LUDR, r24
    motetrace_set_register .LUCSRA, (.LU2X|.LTXC)
    sts __motetrace_next, r30
    sts __motetrace_next + 1, r31
    sbiw r28, 1
    breq 4f
3:  motetrace_unlock
    ldi r24, 0
    rjmp 2b
4:  motetrace_unlock
    pop r29
    pop r28
5:  motetrace_in r24, .LUCSRA
    andi r24, .LTXC
    breq 5b
    jmp __motetrace_last_visit
8:  motetrace_unlock
    ret
motetrace_end __motetrace_flush

.endif
