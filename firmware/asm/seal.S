; Gives a frame its CRC and COBS, in one pass and without copying the records.
;
; COBS is done in place: each zero becomes the distance to the next, and the last delimiter ends
; the chain.

    .pushsection .text.__motetrace_drain,"ax",@progbits

.if .LRADIO == 0
; The frame's header, as r21 bytes from X.
.macro motetrace_header_piece
    motetrace_point r26, r27, __motetrace_state + .Lenvelope + 2
    ldd r21, Y + .Lenvelope_length
    subi r21, 2
.endm

; What is left of its records: r21 bytes from X, and then r25 from the ring's start.
motetrace_piece_before_wrap:
    motetrace_get_index r26, r27, .Lcursor
    ldd r21, Y + .Lleft
    mov r25, r26
    sub r26, r21
  .if .LWIDE
    sbc r27, r1
  .endif
    brlo 2f
    ldi r25, 0
2:  sub r21, r25
    motetrace_wrap r26, r27
    motetrace_address r26, r27
    ret

; The CRC's polynomial is P = x^16 + x^12 + x^5 + 1. The pass divides by its square, x^32 + x^24 +
; x^10 + 1, which takes half the time: two of those terms are whole bytes apart, and one `mul` by 64
; shifts for the third. The remainder is in the four registers, with the highest terms in `a`. Each
; byte turns their roles by one.
.macro motetrace_divide a, b, c, d
    eor \b, \a
    mul \a, r25
    eor \c, r0
    eor \d, r1
.endm

; For the zero before X. Z is just after the open code, and r26 - r20 the distance from there.
.macro motetrace_close_code
    mov r24, r26
    sub r24, r20
    st -Z, r24
    movw r30, r26
    mov r20, r26
.endm

; Takes `a` from the remainder's low end by adding a multiple of P, with r24 = 8 and r25 = 16.
.macro motetrace_cancel a, b, c
    mul \a, r24
    eor \a, r1
    mul \a, r24
    eor \b, r0
    mul \a, r25
    eor \b, r1
    eor \c, r0
    eor \c, \a
.endm

; This changes r18, r19, r21 to r27, and Z.
motetrace_seal:
    push r20
    motetrace_point r18, r19, 0xFFFF
    motetrace_point r22, r23, 0
    ldi r20, 0
    motetrace_header_piece
    movw r30, r26
    rcall motetrace_seal_piece
  .if .LWIDE
    clr r1
  .endif
    rcall motetrace_piece_before_wrap
    push r25
    rcall motetrace_seal_piece
    pop r21
    motetrace_point r26, r27, __motetrace_ring
    rcall motetrace_seal_piece
    ; The remainder is that of the message times x^32, and the CRC that of the message times x^16.
    ldi r24, 8
    ldi r25, 16
    motetrace_cancel r23, r22, r19
    motetrace_cancel r22, r19, r18
    clr r1
    motetrace_set .Lclosing, r18, r19
    motetrace_point r26, r27, __motetrace_state + .Lclosing
    add r20, r26
2:  ld r24, X+
    tst r24
    brne 2b
    rcall motetrace_close
    cpi r26, lo8(__motetrace_state + .Lclosing + .Lclosing_size)
    brne 2b
    pop r20
    ret

motetrace_close:
    motetrace_close_code
    ret

.macro motetrace_seal_byte a, b, c, d
    ld r24, X+
    tst r24
    breq .Lzero_\a
    eor \a, r24
.Lnext_\a:
    motetrace_divide \a, \b, \c, \d
.endm

; Takes r21 bytes from X: one at a time until the rest are fours. Between pieces, r20 is as if X were 0.
; This changes r1.
motetrace_seal_piece:
    ldi r25, 64
    add r20, r26
    rjmp 4f
2:  ld r24, X+
    eor r18, r24
    tst r24
    brne 3f
    rcall motetrace_close
3:  motetrace_divide r18, r19, r22, r23
    mov r24, r18
    mov r18, r19
    mov r19, r22
    mov r22, r23
    mov r23, r24
    dec r21
4:  mov r24, r21
    andi r24, 3
    brne 2b
    tst r21
    breq 6f
5:  motetrace_seal_byte r18, r19, r22, r23
    motetrace_seal_byte r19, r22, r23, r18
    motetrace_seal_byte r22, r23, r18, r19
    motetrace_seal_byte r23, r18, r19, r22
    subi r21, 4
    brne 5b
6:  sub r20, r26
    ret
  .irp register, r18, r19, r22, r23
.Lzero_\register:
    motetrace_close_code
    rjmp .Lnext_\register
  .endr

; For a panic: if that has cut the pass short, this puts the zeros back, so that it can start again.
motetrace_function __motetrace_unseal
    push r28
    push r29
    motetrace_point r28, r29, __motetrace_state
    ldd r24, Y + .Lstage
    cpi r24, .Lcomposed
    brne 2f
    ldd r18, Y + .Lenvelope + 1
    std Y + .Lenvelope + 1, r1
    motetrace_header_piece
    rcall 4f
    call motetrace_piece_before_wrap
    rcall 4f
    mov r21, r25
    motetrace_point r26, r27, __motetrace_ring
    rcall 4f
2:  jmp motetrace_return
    ; r18 counts down to the next code. From the open one, which is 0, it reaches past the frame.
3:  dec r18
    brne 5f
    ld r18, X
    st X, r1
5:  adiw r26, 1
4:  subi r21, 1
    brsh 3b
    ret
motetrace_end __motetrace_unseal
.endif

.if .LRADIO || .LSTEERING
; Adds r21 bytes from X to the CRC in r19:r18. This changes r21, r22, r24 and X.
;
; With d = x ^ (x << 4), where x = byte ^ low, the CRC becomes (d << 8 | high) ^ d << 3 ^ d >> 4.
motetrace_crc:
    ldi r24, 8
    tst r21
    breq 3f
2:  ld r22, X+
    eor r22, r18
    mov r18, r22
    swap r18
    andi r18, 0xF0
    eor r22, r18
    mul r22, r24
    mov r18, r22
    swap r18
    andi r18, 0x0F
    eor r18, r19
    eor r18, r0
    mov r19, r22
    eor r19, r1
    dec r21
    brne 2b
    clr r1
3:  ret
.endif
    .popsection
