; Moves records from the ring into a radio's message. `radio.S` explains the registers.

.if .LRADIO

.set .Ltime_record, 7
; In less room than this, a records frame would be mostly header.
.set .Lroomy, 36
; A frame that must leave in parts takes at most six of the smallest.
.set .Lin_parts, 6 * (.Lmin_packet - .Lpart_header)

; The time and the totals at the message's latest record.
motetrace_variable __motetrace_packed, 14

    .pushsection .text.__motetrace_drain,"ax",@progbits

; Takes in the marks at the cursor, and moves its time to the record there. Then r24 is that record's
; size or 0, and r23:r22 the bytes that wait. This changes r18, r19, r21, r25, X and Z.
motetrace_next_record:
    motetrace_get r22, r23, .Lseen
    motetrace_get r26, r27, .Lcursor
    sub r22, r26
    sbc r23, r27
    motetrace_wrap r22, r23
    mov r24, r22
    or r24, r23
    breq 3f
    motetrace_address r26, r27
    ld r31, X+
    cpi r31, .Lmark
    brne 2f
    cpi r22, .Lmark_size
    cpc r23, r1
    brlo 4f
    movw r30, r26
    rcall motetrace_take_mark
    rcall motetrace_free_to_tail
    rjmp motetrace_next_record
2:  rcall motetrace_size
    add r24, r25
    brcs 4f
    cpi r24, .Llongest_record + 1
    brsh 4f
    cp r22, r24
    cpc r23, r1
    brlo 4f
    mov r21, r24
    ld r18, X+
    ld r19, X+
    motetrace_point r30, r31, __motetrace_state + .Lticks
    rcall motetrace_advance
    mov r24, r21
3:  ret
    ; What a crash has left in the ring can be anything.
4:  motetrace_get r24, r25, .Lseen
    motetrace_set .Lcursor, r24, r25
    rcall motetrace_free_to
    ldi r24, 0
    ret

; Makes a frame of the record of r14 bytes at the cursor, and of those after it that fit.
motetrace_pack:
    push r16
    cpi r16, .Lroomy
    brlo 6f
    rjmp 4f
6:
    ldi r24, .Lmin_packet - .Lshort_header
    cp r24, r14
    brlo 3f
    ; The host completes a short frame's time from its arrival, and takes its boot to be running.
    rcall motetrace_age
    cpi r25, 0x40
    brsh 3f
    .irp register, 23,24,25
    or r22, r\register
    .endr
    breq 3f
    ; It completes the count of dropped records from the frame before.
    motetrace_point r30, r31, __motetrace_packed + .Ldropped - .Lticks
    clc
    .irp register, 22,23,24,25
    ldd r\register, Y + .Ldropped + \register - 22
    ld r21, Z+
    sbc r\register, r21
    .endr
    andi r23, 0xC0
    or r23, r24
    or r23, r25
    brne 3f
    ldi r24, .LSHORT
    rcall motetrace_begin
    .irp field, .Lnode, .Lnode+1, .Lboot, .Lwraps, .Lwraps+1, .Lsent, .Lsent+1, .Ldropped, .Ldropped+1
    ldd r24, Y + \field
    st X+, r24
    .endr
    ldi r16, .Lmin_packet
    rcall motetrace_add_records
    ldi r24, .LPADDING
2:  cpi r26, lo8(__motetrace_message + .Lmin_packet)
    breq 5f
    st X+, r24
    rjmp 2b
3:  ldi r16, .Lin_parts
4:  rcall motetrace_records_header
    push r26
    push r27
    adiw r26, 1                     ; The length, which takes one byte.
    rcall motetrace_add_records
    pop r31
    pop r30
    mov r24, r26
    sub r24, r30
    dec r24
    st Z, r24
5:  pop r16
    rjmp motetrace_end_message

; Appends records at X, while the message stays within r16 bytes and none was dropped between them.
; The first, of r14 bytes, is appended in any case.
motetrace_add_records:
    mov r21, r14
2:  motetrace_get r30, r31, .Lcursor
    motetrace_address r30, r31
    mov r24, r21
    rcall motetrace_copy
    movw r14, r26
    motetrace_point r26, r27, __motetrace_packed
    motetrace_point r30, r31, __motetrace_state + .Lticks
    ldi r24, 14
    rcall motetrace_copy
    rcall motetrace_count_sent
    rcall motetrace_next_record
    movw r26, r14
    mov r21, r24
    tst r24
    breq 9f
    ; r18 is not 0 if the record is a whole wrap after the last.
    motetrace_point r30, r31, __motetrace_packed
    ldi r18, 0
    clc
    .irp byte, 0,1,2,3,4,5
    ldd r24, Y + .Lticks + \byte
    ld r25, Z+
    sbc r24, r25
      .if \byte >= 2
    or r18, r24
      .endif
    .endr
    .irp byte, 0,1,2,3
    ldd r24, Y + .Ldropped + \byte
    ldd r25, Z + 4 + \byte
    cpse r24, r25
    ret
    .endr
    mov r24, r26
    subi r24, lo8(__motetrace_message)
    add r24, r21
    cpse r18, r1
    subi r24, lo8(-(.Ltime_record))
    cp r16, r24
    brsh 3f
9:  ret
3:  tst r18
    breq 4f
    ldi r24, .LTIME
    st X+, r24
    motetrace_point r30, r31, __motetrace_state + .Lticks
    ldi r24, 6
    rcall motetrace_copy
4:  rjmp 2b

; Moves the cursor over a record of r21 bytes, and gives its room back.
motetrace_count_sent:
    motetrace_after_record
    motetrace_one_more .Lsent, r24, r25, r26, r27
    motetrace_lock
    motetrace_set .Ltail, r30, r31
    motetrace_set .Lcursor, r30, r31
    motetrace_set .Lsent, r24, r25
    motetrace_set .Lsent+2, r26, r27
    motetrace_unlock
    motetrace_get r24, r25, .Lbudget
    sub r24, r21
    sbc r25, r1
    brsh 2f
    motetrace_point r24, r25, 0
2:  motetrace_set .Lbudget, r24, r25
    rjmp motetrace_free_to_tail
    .popsection

.endif
