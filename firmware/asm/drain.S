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
; start the drain again from any instruction.
;
; It is assembly because the same in Rust compiles to 4 KB, and the library has 3 KB of flash.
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
    lds r25, __motetrace_end
    cp r24, r25
    brne 2f
    set
    rcall motetrace_free
2:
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
    lds r24, __motetrace_next
    lds r25, __motetrace_end
    cp r24, r25
    breq 5f
    motetrace_in r24, .LUCSRB
    sbr r24, .LUDRIE
    motetrace_out .LUCSRB, r24
5:  motetrace_unlock
  .endif
6:  cbr r20, 1 << .Lhurried
    std Y + .Lflags, r20
motetrace_return:
    pop r29
    pop r28
    ret

; Gives what the UART has sent back to the trace points.
motetrace_free:
    motetrace_get r24, r25, .Ltail
    ldd r18, Y + .Llent
    add r24, r18
    adc r25, r1
    motetrace_wrap r24, r25
    movw r26, r24
    sbiw r26, 1
    motetrace_wrap r26, r27
    motetrace_lock
    motetrace_set .Ltail, r24, r25
    std Y + .Llent, r1
    motetrace_test_closed r18, r19
    breq 2f
    motetrace_store __motetrace_limit, r26, r27
2:  motetrace_unlock
    ret

.if .LRADIO == 0
; Hands the idle UART the frame's next piece: r21 bytes from X, of which r22 are the ring's.
motetrace_feed:
    ldd r23, Y + .Lstage
    cpi r23, .Lsealed
    brlo 7f
    brne 2f
    rcall motetrace_stuff
    ldi r23, .Lstuffed
    std Y + .Lstage, r23
2:  ldi r22, 0
    ldd r19, Y + .Lleft
    cpi r23, .Lstuffed
    brne 3f
    motetrace_point r26, r27, __motetrace_state + .Lenvelope
    ldd r21, Y + .Lenvelope_length
    ldi r23, .Lunder_way
    rjmp 6f
3:  tst r19
    brne 4f
    rcall motetrace_closing_piece
    ldi r23, .Lempty
    rjmp 6f
4:  rcall motetrace_piece_before_wrap
    cpi r21, .Lchunk
    brlo 5f
    ldi r21, .Lchunk
5:  mov r22, r21
6:  sub r19, r22
    add r21, r26
    motetrace_lock
    std Y + .Lstage, r23
    std Y + .Lleft, r19
    std Y + .Llent, r22
    sts __motetrace_next, r26
    sts __motetrace_next + 1, r27
    sts __motetrace_end, r21
    motetrace_unlock
7:  ret
.endif
    .popsection
