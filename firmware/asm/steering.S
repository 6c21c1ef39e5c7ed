; Runs the action that `commands.S` holds, at its safe point.
;
; A step names a control by a long id, and the control's entry in flash gives its size and address.
; So a command reaches only what the firmware has registered. The entry takes the place of two trace
; points, which puts it under the firmware's identity:
;
;   role and size, hash, hash, 0, address, address
;
; Neither a trace point's first byte nor that zero has one of the two high bits set.

.if .LSTEERING

.set .Lstored, 0x40
.set .Lcalled, 0x80

; void obey(const void *safe_point). A safe point is known by the address of a byte of its own.
motetrace_function __motetrace_obey
    motetrace_lock
    lds r18, __motetrace_action_waits
    tst r18
    breq 2f
    lds r26, __motetrace_commands + .Llast_place
    lds r27, __motetrace_commands + .Llast_place + 1
    sbiw r26, 0
    breq 3f
    cp r26, r24
    cpc r27, r25
    breq 3f
2:  motetrace_unlock
    ret
3:  sts __motetrace_action_waits, r1
    motetrace_unlock
    .irp register, 16,17,28,29
    push r\register
    .endr
    ; The first pass only checks the steps, so that all of them run or none.
    ldi r16, 0
    rcall motetrace_walk_steps
    ldi r24, .Lrefused
    brcs 4f
    ldi r16, 1
    rcall motetrace_walk_steps
    ldi r24, .Ldone
4:  sts __motetrace_commands + .Llast_status, r24
    ldi r24, 1
    sts __motetrace_ack_due, r24
    .irp register, 29,28,17,16
    pop r\register
    .endr
    ret

; Runs the steps if r16 is set, and sets the carry at a bad one. Y is the next, with r17 bytes left.
motetrace_walk_steps:
    motetrace_point r28, r29, __motetrace_commands + .Linbox + .Lcommand_steps
    lds r17, __motetrace_commands + .Llast_length
2:  cp r17, r1
    breq 9f
    subi r17, 2
    brlo 9f
    ld r30, Y+
    ld r31, Y+
    subi r31, .LSHORT_IDS
    motetrace_point r24, r25, __stop_motetrace_long
    subi r24, lo8(__start_motetrace_long)
    sbci r25, hi8(__start_motetrace_long)
    cp r30, r24
    cpc r31, r25
    brsh 8f
    call motetrace_long_entry
    lpm r18, Z
    adiw r30, 4
    lpm r26, Z+
    lpm r27, Z
    mov r24, r18
    andi r24, 0x0F
    sub r17, r24
    brlo 9f
    movw r30, r28
    add r28, r24
    adc r29, r1
    andi r18, .Lstored | .Lcalled
    cpi r18, .Lcalled
    breq 3f
    cpi r18, .Lstored
    brne 8f
    tst r16
    breq 2b
    inc r24                         ; Two bytes at a time, after the odd one.
    lsr r24
    motetrace_lock
    brcc 6f
5:  ld r25, Z+
    st X+, r25
6:  ld r25, Z+
    st X+, r25
    dec r24
    brne 5b
    motetrace_unlock
    rjmp 2b
8:  sec
9:  ret
    ; The arguments end in r25. The handler does not look at what the other registers get.
3:  movw r30, r28
    .irp register, 25,24,23,22,21,20,19,18
    ld r\register, -Z
    .endr
    movw r30, r26
    cpse r16, r1
    icall
    rjmp 2b
motetrace_end __motetrace_obey

.endif
