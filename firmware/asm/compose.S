; Chooses the next frame for the UART, and finds the records that go into it.

.if .LRADIO == 0

; A busy link waits for this many bytes, which keeps a frame's overhead near an eighth.
.if .LRING < 256
  .set .Lbatch, .LRING / 16 * 9
.else
  .set .Lbatch, 144
.endif

    .pushsection .text.__motetrace_drain,"ax",@progbits

; Seals a frame, if one is due. First it takes in the marks at the cursor.
motetrace_compose:
    motetrace_get r22, r23, .Lseen
    motetrace_get r30, r31, .Lcursor
    sub r22, r30
    sbc r23, r31
    motetrace_wrap r22, r23         ; r23:r22 = the bytes that wait
    mov r21, r22
    or r21, r23                     ; r21 = 0 if there are none
    breq 3f
    motetrace_address r30, r31
    ld r24, Z+
    cpi r24, .Lmark
    brne 3f
    rcall motetrace_take_mark
    rjmp motetrace_compose
.if .LRECORDER
3:  rjmp motetrace_choose
.else
    ; A hello gives way to one frame, so that it does not delay a lone record.
3:  sbrs r20, .Lsent_records
    rjmp 4f
    sbrc r20, .Lhello_due
    rjmp motetrace_hello
4:  tst r21
    breq 5f
    sbrs r20, .Lopen                ; A closed ring has no more to wait for.
    rjmp motetrace_records
    cpi r22, .Lbatch
    cpc r23, r1
    brsh motetrace_records
    mov r24, r20
    andi r24, (1 << .Lrecords_due) | (1 << .Lhurried)
    brne motetrace_records
    rjmp 6f
5:  sbrc r20, .Lpulse_due
    rjmp motetrace_pulse
6:  sbrc r20, .Lhello_due
    rjmp motetrace_hello
    ret
.endif

; Frames as many of the r23:r22 waiting bytes as it can.
motetrace_records:
    cpi r22, .LMAX_RECORD_BYTES
    cpc r23, r1
    brlo 2f
    ldi r22, .LMAX_RECORD_BYTES
2:  std Y + .Lleft, r22
    rcall motetrace_measure
    ldd r24, Y + .Lleft
    sub r24, r22
    std Y + .Lleft, r24
    .irp register, 18,19,21,23
    push r\register
    .endr

    rcall motetrace_records_header
    ldd r22, Y + .Lleft
    ldi r23, 0
    rcall motetrace_varint_r22
    rcall motetrace_seal

    motetrace_get r24, r25, .Lcursor
    ldd r22, Y + .Lleft
    ldi r23, 0
    add r22, r24
    adc r23, r25
    motetrace_wrap r22, r23
    .irp register, 24,21,19,18
    pop r\register
    .endr
    motetrace_point r30, r31, __motetrace_state + .Lwraps
    ldi r27, .Lsealed
    motetrace_lock
    motetrace_set .Lcursor, r22, r23
    motetrace_set .Lticks, r18, r19
    cpse r24, r1
    rcall motetrace_add
    motetrace_point r30, r31, __motetrace_state + .Lsent
    mov r24, r21
    rcall motetrace_add
    std Y + .Lstage, r27
    motetrace_unlock

    cbr r20, 1 << .Lpulse_due
    sbr r20, 1 << .Lsent_records
    motetrace_get r24, r25, .Lseen
    cp r22, r24
    cpc r23, r25
    brne 3f
    cbr r20, 1 << .Lrecords_due
3:  ret

; Moves the cursor's time to the first record, and walks from there over at most r22 bytes, or to a
; mark. Then r22 is what is left over, r21 the number of records, r19:r18 the last one's ticks, and
; r23 how often the timer wrapped.
motetrace_measure:
    push r16
    push r17
    motetrace_get r26, r27, .Lcursor
    motetrace_address r26, r27
    movw r16, r26
    ld r31, X+
    rcall motetrace_size
    ld r18, X+
    ld r19, X+
    motetrace_point r30, r31, __motetrace_state + .Lticks
    rcall motetrace_advance
    movw r26, r16
    motetrace_point r30, r31, 0
    rcall motetrace_short_entry
    movw r16, r30
    ldi r21, 0
    ldi r23, 0

3:  ld r31, X+
    cpi r31, .LSHORT_IDS
    brsh 7f
    ldi r25, 3
    mul r31, r25
    movw r30, r0
    add r30, r16
    adc r31, r17
    lpm r24, Z
4:  add r25, r24
  .if .LRECORDER
    brcs 8f                         ; What a crash has left in the ring can be anything.
  .endif
    cp r22, r25
    brlo 8f
    sub r22, r25
    ld r30, X+
    ld r31, X+
    cp r30, r18
    cpc r31, r19
    sbci r23, 0
    movw r18, r30
    inc r21
    add r26, r24
    brcc 5f
    inc r27
5:  ldi r24, hi8(__motetrace_ring + .LRING)
    cpi r26, lo8(__motetrace_ring + .LRING)
    cpc r27, r24
    brlo 6f
    ; What ran on into the slack goes to its place at the ring's start.
    mov r24, r26
    subi r24, lo8(__motetrace_ring + .LRING)
    motetrace_point r30, r31, __motetrace_ring + .LRING
    motetrace_point r26, r27, __motetrace_ring
    rcall motetrace_copy
6:  tst r22
    brne 3b
8:  neg r23
    clr r1
    pop r17
    pop r16
    ret

7:  cpi r31, .Lmark
    breq 8b
    rcall motetrace_size
    rjmp 4b

; Ends a frame that has no records.
motetrace_end_announcement:
    std Y + .Lleft, r1
    rcall motetrace_seal
    ldi r24, .Lsealed
    std Y + .Lstage, r24
    ret
    .popsection

.endif
