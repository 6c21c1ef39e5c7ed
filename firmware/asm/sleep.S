; The time base that runs through power-save, and the question of how deeply the chip may sleep.
;
; The crystal's timer has 8 bits. The drain visits before it can pass the last visit's reading, so
; that reading tells the upper bits. No overflow flag is involved, which lags behind the count.
;
; While nothing waits, the next visit is put off for `long_period`. A trace point brings it forward.

; The answers of `deepest_sleep`.
.set .Lnot_yet, 0
.set .Lidle_mode, 1
.set .Lpower_save, 2

.if .LCRYSTAL

.set .Llong_period, 192
.set .Lbusy_bits, (1 << .LAS) - 1

; Bit 0: the chip may have slept since the timer was last read. Bit 1: the next visit is put off.
motetrace_variable __motetrace_drowsy, 1

; With SREG in r0, which it restores. This changes Z.
;
; Just after a sleep the count reads as it did before. It is right once a write has gone through. One
; that is under way will do, since the chip goes to sleep with none.
motetrace_function __motetrace_wake
    cli
    motetrace_in r30, .LASSR
    andi r30, .Lbusy_bits
    brne 2f
    ldi r30, .LCS
    motetrace_out .LTCCRB, r30
2:  rcall __motetrace_settle
    lds r31, __motetrace_drowsy
    sts __motetrace_drowsy, r1
    sbrs r31, 1
    rjmp 3f
    motetrace_in r30, .LTCNT
    subi r30, lo8(-(.LPERIOD))
    motetrace_out .LOCR, r30
3:  motetrace_unlock
    ret

; Waits for each write to the timer to go through, which takes two cycles of the crystal at most.
; Meanwhile interrupts are as r0 has them, and then they are off.
__motetrace_settle:
    motetrace_unlock
    nop                             ; An interrupt can come only after one more instruction.
    cli
    motetrace_in r30, .LASSR
    andi r30, .Lbusy_bits
    brne __motetrace_settle
    ret
motetrace_end __motetrace_wake

; uint8_t deepest_sleep(void), with interrupts off.
motetrace_function __motetrace_deepest_sleep
  .if .LSTEERING && (.LPOLLED == 0)
    ldi r24, .Lidle_mode            ; In power-save the receiver would miss commands.
    ret
  .endif
    lds r24, __motetrace_started
    tst r24
    breq 7f
    motetrace_point_at_next
    brne 8f
    motetrace_point r30, r31, __motetrace_state
    ldd r24, Z + .Lstage
    lds r25, __motetrace_busy
    or r24, r25
    brne 8f
  .if .LPOLLED == 0
    ; No interrupt will say when the last two bytes have left.
    motetrace_in r24, .LUCSRA
    andi r24, .LTXC
    breq 9f
  .endif
    motetrace_in r24, .LASSR
    andi r24, .Lbusy_bits
    brne 9f
    lds r22, __motetrace_drowsy
    ori r22, 1
    sts __motetrace_drowsy, r22
    sbrc r22, 1
    rjmp 7f
  .if .LRECORDER
    lds r24, __motetrace_phase
    tst r24
  .else
    motetrace_load r24, r25, __motetrace_head
    ldd r18, Z + .Lcursor
    ldd r19, Z + .Lcursor + 1
    motetrace_compare r24, r25, r18, r19
  .endif
    brne 7f
    ldd r18, Z + .Lclock
    motetrace_in r24, .LTCNT
    sub r24, r18
    cpi r24, .Llong_period - .LPERIOD - 2
    brsh 7f
    subi r18, lo8(-(.Llong_period))
    motetrace_out .LOCR, r18
    ldi r22, 3
    sts __motetrace_drowsy, r22
9:  ldi r24, .Lnot_yet
    ret
8:  ldi r24, .Lidle_mode
    ret
7:  ldi r24, .Lpower_save
    ret
motetrace_end __motetrace_deepest_sleep

.else

motetrace_function __motetrace_deepest_sleep
    ldi r24, .Lidle_mode
    ret
motetrace_end __motetrace_deepest_sleep

.endif
