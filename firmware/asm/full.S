; What a trace point does that finds no room. Each routine here begins with interrupts off, and
; restores SREG from r0.
;
; In a large ring the limit can be short of the tail, since that is how its low byte shows the room.

; Closes the ring, so that no shorter record slips into the gap, and counts the record. Unless the
; ring makes room, r30 is the head. This changes r26 and Z.
motetrace_function __motetrace_drop
  .if .LRING > 256
    lds r30, __motetrace_head + 1
    sts __motetrace_limit + 1, r30
  .endif
  .if .Lmakes_room
    lds r30, __motetrace_head
  .endif
    sts __motetrace_limit, r30
    .global __motetrace_count_drop
__motetrace_count_drop:
    motetrace_point r30, r31, __motetrace_dropped
  .irp byte, 0,1,2,3
    ldd r26, Z + \byte
    inc r26
    std Z + \byte, r26
    .if \byte < 3
    brne 9f
    .endif
  .endr
9:  motetrace_unlock
    ret
motetrace_end __motetrace_drop

.if .Lmakes_room
; Moves the limit so that its low byte shows room for r31 bytes, or drops the record and sets bit 0 of
; r30. The flight recorder discards old records for that, unless it is sending or the drain is running.
motetrace_function __motetrace_make_room
    motetrace_unlock
    .irp register, 23,24,25
    push r\register
    .endr
    mov r23, r31
2:  cli
    motetrace_load r24, r25, __motetrace_head
    motetrace_load r30, r31, __motetrace_limit
    motetrace_compare r24, r25, r30, r31
    breq 5f
    lds r30, __motetrace_state + .Ltail
    lds r31, __motetrace_state + .Ltail + 1
    sec
    sbc r30, r24
    sbc r31, r25
    motetrace_wrap r30, r31         ; Z = the free bytes
    motetrace_compare r30, r31, r23, r1
    brlo 3f
    cpse r31, r1
    ldi r30, 255
    add r24, r30
    adc r25, r1
    motetrace_wrap r24, r25
    motetrace_store __motetrace_limit, r24, r25
    motetrace_unlock
    ldi r30, 0
    rjmp 7f
3:
  .if .LRECORDER
    lds r30, __motetrace_phase
    lds r31, __motetrace_busy
    or r30, r31
    brne 4f
    ldi r30, 1
    sts __motetrace_busy, r30
    motetrace_unlock
    call __motetrace_overwrite
    rjmp 2b
  .endif
4:  motetrace_unlock
    nop                             ; An interrupt can come only after one more instruction.
    cli
    call __motetrace_drop
    rjmp 6f
5:  call __motetrace_count_drop
6:  ldi r30, 1
7:
    .irp register, 25,24,23
    pop r\register
    .endr
    ret
motetrace_end __motetrace_make_room
.endif
