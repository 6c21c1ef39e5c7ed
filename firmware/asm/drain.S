; The drain: turns the ring into frames, in place, and feeds them to the UART a piece at a time.
;
; Trace points append records at the ring's head, up to a limit. The drain has framed the records
; before its cursor, and sent those before its tail:
;
;   limit | tail ... being sent ... cursor ... waiting ... head ... free ... (limit)
;
; A record that does not fit is counted, and pulls the limit back to the head. The ring is then
; closed until the drain has made room and left a mark with the count and the time. So each gap has
; one place, and costs a trace point nothing. A mark also follows a silence, which 16 bits of time
; could not span. It ends a frame, and is not sent.
;
; The drain runs with interrupts enabled, and an interrupt may panic and never return. So each step
; writes only scratch, or can be repeated, or commits with interrupts off, and a panic handler can
; start the drain again from any instruction. Only a frame that is half sealed must be unsealed first.
;
; It is assembly because the same in Rust compiles to 4 KB, and the library has 3 KB of flash.
;
; On a busy link, `shortcuts.S` stands in for most visits.
;
; Throughout, Y points to the state, r20 holds the flags, and T is set if the UART is idle.

    .pushsection .text.__motetrace_drain,"ax",@progbits
    .balign 2

; void drain(uint8_t flags): one visit, which does whatever is due. Never two at once.
__motetrace_drain:
    push r28
    push r29
    motetrace_point r28, r29, __motetrace_state
    ldd r20, Y + .Lflags
    or r20, r24
  .if .LRADIO
    ; The application takes each frame, in `radio.S`.
    rcall motetrace_keep_recording
    lds r24, __motetrace_phase
    sbrs r24, .Lpast
    rcall motetrace_keep_time
    lds r24, __motetrace_phase
    sbrc r24, .Lpast
    rcall motetrace_keep_only_time
  .else
    clt
    lds r24, __motetrace_next
    lds r18, __motetrace_end
    sub r18, r24
    brne 2f
    set
2:  ldd r24, Y + .Lstage
    cpi r24, .Lin_ring
    breq 2f
    ldi r18, 0
2:  ldd r24, Y + .Lleft
    add r18, r24                    ; r18 = the ring's bytes that are framed and not sent
    motetrace_get_index r24, r25, .Lcursor
    motetrace_distance r24, r25, r18, r1
    rcall motetrace_free_to
  .if .LRECORDER
    rcall motetrace_keep_recording
    lds r24, __motetrace_phase
    sbrs r24, .Lpast
    rcall motetrace_keep_time
    .if .LSTEERING == 0
    lds r24, __motetrace_phase
    sbrs r24, .Lsending
    clt
    .endif
  .else
    rcall motetrace_keep_time
  .endif
    brtc 4f
    ldd r24, Y + .Lstage
    cpi r24, .Lempty
    brne 3f
  .if .LSTEERING
    rcall motetrace_acknowledge_or_compose
  .else
    rcall motetrace_compose
  .endif
3:  rcall motetrace_feed
4:
  .endif
  .if .LPOLLED == 0
    sbrc r20, .Lhurried
    rjmp 6f
    motetrace_lock
    lds r30, __motetrace_next
    lds r24, __motetrace_end
    cp r24, r30
    breq 5f
    lds r31, __motetrace_next + 1
    motetrace_start_uart
5:  motetrace_unlock
  .endif
6:  cbr r20, 1 << .Lhurried
    std Y + .Lflags, r20
motetrace_return:
    pop r29
    pop r28
    ret

; Gives the ring back to the trace points, up to the tail or to r25:r24. This changes r18, r19 and
; r24 to r27.
.if .LRECORDER
motetrace_free_to_tail:
    motetrace_get_index r24, r25, .Ltail
.endif
motetrace_free_to:
    movw r26, r24
    motetrace_back r26, r27, 1
    motetrace_lock
    motetrace_set_index .Ltail, r24, r25
    motetrace_test_closed r18, r19
    breq 2f
    motetrace_store __motetrace_limit, r26, r27
2:  motetrace_unlock
    ret

.if .LRADIO == 0
; Hands the idle UART the frame's next piece.
motetrace_feed:
    ldd r23, Y + .Lstage
    cpi r23, .Lcomposed
    brlo 7f
    brne 2f
    rcall motetrace_seal
    ldi r23, .Lsealed
    std Y + .Lstage, r23
2:  in r0, 0x3f
    cpi r23, .Lsealed
    brne 3f
    motetrace_point r30, r31, __motetrace_state + .Lenvelope
    ldd r24, Y + .Lenvelope_length
    ldi r23, .Lin_envelope
    cli
    std Y + .Lstage, r23
    rcall motetrace_hand_over
    rjmp 6f
3:  rcall motetrace_next_piece
6:  motetrace_unlock
7:  ret

; The same after the envelope. It turns interrupts off, and leaves the piece's start in Z and the low
; byte of its end in r24. Where the shortcuts use it, it changes nothing else.
motetrace_next_piece:
    lds r24, __motetrace_state + .Lleft
    tst r24
    brne 3f
    cli
    sts __motetrace_state + .Lstage, r24
    motetrace_point r30, r31, __motetrace_state + .Lclosing
    ldi r24, .Lclosing_size
    rjmp motetrace_hand_over
3:
  .if .Lshortcuts
    lds r31, __motetrace_state + .Lcursor
    mov r30, r31
    sub r30, r24
    brlo 4f
    ldi r31, 0
4:  sub r24, r31
    cli
    sts __motetrace_state + .Lleft, r31
    ldi r31, .Lin_ring
    sts __motetrace_state + .Lstage, r31
    motetrace_address r30, r31
  .else
    rcall motetrace_piece_before_wrap
    .if .Lin_chunks
    cpi r21, .Lchunk
    brlo 4f
    add r25, r21
    subi r25, .Lchunk
    ldi r21, .Lchunk
    .endif
4:  movw r30, r26
    mov r24, r21
    ldi r23, .Lin_ring
    cli
    std Y + .Lleft, r25
    std Y + .Lstage, r23
  .endif
; Hands over r24 bytes from Z.
motetrace_hand_over:
    add r24, r30
    sts __motetrace_next, r30
    sts __motetrace_next + 1, r31
    sts __motetrace_end, r24
    ret
.endif
    .popsection
