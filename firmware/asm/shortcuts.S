; What the handlers do in place of a visit while the link is busy. These need few registers, and so
; cost a third as much. They are for a ring of 256 bytes, whose indices wrap by themselves.
;
; Each runs as the drain, with interrupts on and Z free. It ends at `leave`, or else at `visit`. They
; move the limit but not the tail, which each visit works out afresh.

; For the UART's handler: feeds it, or after the frame frees the ring and sees that no other is due.
.macro motetrace_end_of_piece
    push r24
    lds r30, __motetrace_state + .Lstage
    tst r30
    breq 3f
    rcall motetrace_next_piece
    motetrace_start_uart
2:  sei
    pop r24
    rjmp motetrace_leave
3:  lds r30, __motetrace_state + .Lflags
    andi r30, .Lannounce | (1 << .Lrecords_due)
  .if .LSTEERING
    lds r31, __motetrace_ack_due
    or r30, r31
  .endif
    brne 4f
    lds r31, __motetrace_state + .Lcursor
    subi r31, lo8(-(__motetrace_ring - 1))
    cli
    motetrace_test_closed r24, r30
    breq 4f
    sts __motetrace_limit, r31
    sub r24, r31
    cpi r24, .Lbatch + 1
    brlo 2b
4:  rjmp motetrace_no_shortcut
.endm

; For the timer's handler: frees the ring and keeps the time, if the UART is sending, records keep
; coming, and no hello or mark is near.
.macro motetrace_busy_period
    motetrace_in r30, .LUCSRB
    sbrs r30, .LUDRIE
    rjmp motetrace_visit
    push r24
    lds r30, __motetrace_state + .Lflags
    andi r30, (1 << .Lopen) | (1 << .Lmarked) | (1 << .Lwas_dense) | (1 << .Lrecords_due)
    cpi r30, (1 << .Lopen) | (1 << .Lwas_dense)
    brne motetrace_no_shortcut
    lds r24, __motetrace_state + .Lnext_hello
    cpi r24, 2
    push r25
    brsh 2f
8:  pop r25
motetrace_no_shortcut:
    sei
    pop r24
    rjmp motetrace_visit
2:  lds r25, __motetrace_state + .Lstage
    lds r31, __motetrace_next
    dec r31
    cli
    motetrace_test_closed r24, r30
    breq 8b
    sbrc r25, 2                     ; Of the stages, only `in_ring` has this bit.
    sts __motetrace_limit, r31
    subi r24, lo8(__motetrace_ring)
    lds r25, __motetrace_state + .Lperiod_head
    sub r25, r24
    dec r25
    cpi r25, 256 - .LDENSE_BYTES
    brsh 8b
    motetrace_now r30, r31
    lds r25, __motetrace_state + .Lperiod_start + 1
    sts __motetrace_state + .Lnewest, r25
    sub r25, r31
    cpi r25, 0x101 - .Lstale / 256
    brlo 8b
    lds r25, __motetrace_state + .Lclock + 1
    cp r31, r25
    brsh 3f
    lds r25, __motetrace_state + .Lclock + 2
    inc r25
    breq 8b
    sts __motetrace_state + .Lclock + 2, r25
3:  sts __motetrace_state + .Lclock, r30
    sts __motetrace_state + .Lclock + 1, r31
    sei
    sts __motetrace_state + .Lperiod_start, r30
    sts __motetrace_state + .Lperiod_start + 1, r31
    sts __motetrace_state + .Lperiod_head, r24
    sts __motetrace_state + .Lseen, r24
    lds r24, __motetrace_state + .Lnext_hello
    dec r24
    sts __motetrace_state + .Lnext_hello, r24
    pop r25
    pop r24
    cli
    motetrace_now r30, r31
    subi r30, lo8(-(.LPERIOD))
    sbci r31, hi8(-(.LPERIOD))
    motetrace_out .LOCR+1, r31
    motetrace_out .LOCR, r30
    rjmp motetrace_leave
.endm
