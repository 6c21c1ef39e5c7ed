; Chooses the next frame for the UART, and finds the records that go into it.

.if .LRADIO == 0

; A busy link waits for this many bytes, which keeps a frame's overhead near an eighth.
.if .LRING < 256
  .set .Lbatch, .LRING / 16 * 9
.else
  .set .Lbatch, 144
.endif

    .pushsection .text.__motetrace_drain,"ax",@progbits

; Composes a frame, if one is due. First it takes in the marks at the cursor.
motetrace_compose:
    motetrace_get_index r22, r23, .Lseen
    motetrace_get_index r30, r31, .Lcursor
    motetrace_distance r22, r23, r30, r31 ; r23:r22 = the bytes that wait
    mov r21, r22
  .if .LWIDE
    or r21, r23                     ; r21 = 0 if there are none
  .endif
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
    ldi r24, .Lbatch
    motetrace_compare r22, r23, r24, r1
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
    .irp register, 15,16,17
    push r\register
    .endr
  .if .LRECORDER
    push r14
    mov r14, r22
  .endif
    ldi r24, .LMAX_RECORD_BYTES + 1
    motetrace_compare r22, r23, r24, r1
    brlo 2f
  .if .LRECORDER
    ldi r22, .LMAX_RECORD_BYTES
    mov r14, r22
  .endif
    ldi r22, .LMAX_RECORD_BYTES + 1 - .Llongest_record
2:  mov r15, r22
    ; The header has the first record's time.
    motetrace_get_index r26, r27, .Lcursor
    motetrace_address r26, r27
    movw r16, r26
    ld r31, X+
    cpi r31, .LSHORT_IDS
    brlo 3f
    rcall motetrace_size
3:  ld r18, X+
    ld r19, X+
    motetrace_point r30, r31, __motetrace_state + .Lticks
    rcall motetrace_advance
    rcall motetrace_records_header
    push r26
    push r27
    rcall motetrace_measure
    subi r26, lo8(__motetrace_ring)
    ldd r22, Y + .Lcursor
    sub r26, r22
  .if .LRING < 256
    andi r26, .LRING - 1
  .endif
    mov r15, r26                    ; r15 = the records' bytes, as a varint of one byte or two
    pop r27
    pop r26
  .if .LRECORDER
    pop r14
  .endif
    st X+, r15
    ldi r24, 1
    sbrc r15, 7
    st X+, r24
    subi r26, lo8(__motetrace_state + .Lenvelope)
    std Y + .Lenvelope_length, r26

    motetrace_get r24, r25, .Lsent
    motetrace_get r26, r27, .Lsent+2
    add r24, r21
    .irp register, 25,26,27
    adc r\register, r1
    .endr
    motetrace_get r16, r17, .Lwraps
    motetrace_get r30, r31, .Lwraps+2
    add r16, r23
    .irp register, 17,30,31
    adc r\register, r1
    .endr
    add r22, r15
  .if .LWIDE
    ldd r23, Y + .Lcursor + 1
    adc r23, r1
  .endif
    motetrace_wrap r22, r23
    ldi r21, .Lcomposed
    motetrace_lock
    motetrace_set_index .Lcursor, r22, r23
    motetrace_set .Lticks, r18, r19
    motetrace_set .Lwraps, r16, r17
    motetrace_set .Lwraps+2, r30, r31
    motetrace_set .Lsent, r24, r25
    motetrace_set .Lsent+2, r26, r27
    std Y + .Lleft, r15
    std Y + .Lstage, r21
    motetrace_unlock
    .irp register, 17,16,15
    pop r\register
    .endr

    cbr r20, 1 << .Lpulse_due
    sbr r20, 1 << .Lsent_records
    motetrace_get_index r24, r25, .Lseen
    motetrace_compare r22, r23, r24, r25
    brne 3f
    cbr r20, 1 << .Lrecords_due
3:  ret

; Walks over the records that start in the r15 bytes from r17:r16, or to a mark. Then r26 is the low
; byte of their end, r21 their number, r19:r18 the last one's ticks, and r23 how often the timer wrapped.
;
; What a crash has left in a flight recorder can be anything, so there it stays within r14 bytes.
motetrace_measure:
    push r20
    movw r26, r16
    motetrace_point r30, r31, 0
    rcall motetrace_short_entry
    movw r16, r30
    motetrace_get r18, r19, .Lticks
    ldi r21, 0
    ldi r23, 0
    ; It stops at r20:r22, and then has r15 bytes from the ring's start to go.
    mov r22, r15
    ldi r20, 0
    add r22, r26
    adc r20, r27
    mov r24, r22
    mov r25, r20
    subi r24, lo8(__motetrace_ring + .LRING)
    sbci r25, hi8(__motetrace_ring + .LRING)
    brsh 2f
    ldi r24, 0
2:  mov r15, r24
    sub r22, r24
    sbc r20, r1
    ldi r25, 3

3:  ld r31, X+
    cpi r31, .LSHORT_IDS
    brsh 7f
    mul r31, r25
    movw r30, r0
    add r30, r16
    adc r31, r17
    lpm r24, Z
  .if .LRECORDER
    ldi r30, 3
9:  mov r31, r24
    add r31, r30
    brcs 9f
    cp r14, r31
    brlo 9f
    sub r14, r31
  .endif
4:  ld r30, X+
    ld r31, X+
    cp r30, r18
    cpc r31, r19
    sbci r23, 0
    movw r18, r30
    inc r21
    add r26, r24
    brcs 6f
5:  cp r26, r22
    cpc r27, r20
    brlo 3b

    clr r1
    movw r24, r26
    subi r24, lo8(__motetrace_ring + .LRING)
    sbci r25, hi8(__motetrace_ring + .LRING)
    brlo 8f
    ; What ran on into the slack goes to its place at the ring's start.
    motetrace_point r30, r31, __motetrace_ring + .LRING
    motetrace_point r26, r27, __motetrace_ring
    rcall motetrace_copy
    motetrace_point r22, r20, __motetrace_ring
    add r22, r15
    adc r20, r1
    ldi r25, 3
    rjmp 5b
6:  inc r27
    rjmp 5b

7:  cpi r31, .Lmark
    breq 2f
    rcall motetrace_size
  .if .LRECORDER
    mov r30, r25
    ldi r25, 3
    rjmp 9b
9:  subi r30, 3
    sub r26, r30
  .else
    ldi r25, 3
    rjmp 4b
  .endif
2:  dec r26
8:  neg r23
    clr r1
    pop r20
    ret

; Ends at X a frame that has no records.
motetrace_end_announcement:
    subi r26, lo8(__motetrace_state + .Lenvelope)
    std Y + .Lenvelope_length, r26
    ldi r24, .Lcomposed
    std Y + .Lstage, r24
    ret
    .popsection

.endif
