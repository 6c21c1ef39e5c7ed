; Gives a frame its CRC and COBS, without copying the records.

    .pushsection .text.__motetrace_drain,"ax",@progbits

.if .LRADIO == 0
; The pieces of the frame, each as r21 bytes from X. These change r25:r24.
motetrace_header_piece:
    motetrace_point r26, r27, __motetrace_state + .Lenvelope + 2
    ldd r21, Y + .Lenvelope_length
    subi r21, 2
    ret

motetrace_piece_before_wrap:
    motetrace_get r26, r27, .Ltail
    motetrace_point r24, r25, .LRING
    sub r24, r26
    sbc r25, r27
    motetrace_address r26, r27
    ldd r21, Y + .Lleft
    cp r24, r21
    cpc r25, r1
    brsh 2f
    mov r21, r24
2:  ret

motetrace_piece_after_wrap:
    rcall motetrace_piece_before_wrap
    ldd r24, Y + .Lleft
    neg r21
    add r21, r24
    motetrace_point r26, r27, __motetrace_ring
    ret

motetrace_closing_piece:
    motetrace_point r26, r27, __motetrace_state + .Lclosing
    ldi r21, 3
    ret

; Ends the header at X, and puts the CRC-16/MCRF4XX of it and the records into the closing. This
; changes r18, r19 and r21 to r27.
motetrace_seal:
    subi r26, lo8(__motetrace_state + .Lenvelope)
    std Y + .Lenvelope_length, r26
    motetrace_point r18, r19, 0xFFFF
    .irp piece, header_piece, piece_before_wrap, piece_after_wrap
    rcall motetrace_\piece
    rcall motetrace_crc
    .endr
    motetrace_set .Lclosing, r18, r19
    ret
.endif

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

; COBS in place: each zero becomes the distance to the next, and the last delimiter ends the chain.
; Z is the open code, and r19 the distance from it.
;
; If that code is set already (r18), it tells where the next zero was. So a second run after an
; unfinished one is harmless.
.if .LRADIO == 0
motetrace_stuff:
    motetrace_point r30, r31, __motetrace_state + .Lenvelope + 1
    ld r18, Z
    ldi r19, 0
    .irp piece, header_piece, piece_before_wrap, piece_after_wrap
    rcall motetrace_\piece
    rcall motetrace_stuff_piece
    .endr
    rcall motetrace_closing_piece
.endif
motetrace_stuff_piece:
    tst r21
    breq 4f
2:  ld r22, X+
    inc r19
    tst r22
    breq 5f
    cp r19, r18
    breq 5f
3:  dec r21
    brne 2b
4:  ret
5:  st Z, r19
    movw r30, r26
    sbiw r30, 1
    mov r18, r22
    ldi r19, 0
    rjmp 3b
    .popsection
