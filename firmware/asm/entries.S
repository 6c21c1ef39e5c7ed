; Reads the ring's entries, which are records and marks.

    .pushsection .text.__motetrace_drain,"ax",@progbits

; Moves the cursor over the mark whose time is at Z. This changes r18 to r21, r24 to r27, and Z.
motetrace_take_mark:
    rcall motetrace_restate
  .if .LRECORDER
    adiw r30, 6
    rcall motetrace_total_dropped
  .else
    .irp register, 24,25,26,27
    ldd r\register, Z + \register - 18
    ldd r21, Y + .Ldropped + \register - 24
    cpse r\register, r21
    sbr r20, 1 << .Lpulse_due
    .endr
  .endif
    motetrace_get_index r30, r31, .Lcursor
    motetrace_back r30, r31, .LRING-.Lmark_size
    motetrace_lock
    motetrace_set .Ldropped, r24, r25
    motetrace_set .Ldropped+2, r26, r27
    motetrace_set_index .Lcursor, r30, r31
    motetrace_set_index .Ltail, r30, r31
    motetrace_unlock
    ret

; For the record that starts with r31 and goes on at X: X becomes the address of its ticks, r24 the
; number of bytes after them, and r25 that of the others. This changes Z.
motetrace_size:
    cpi r31, .LTEXT
    brsh 4f
    cpi r31, .LSHORT_IDS
    brsh 2f
    mov r30, r31
    ldi r31, 0
    rcall motetrace_short_entry
    ldi r25, 3
    rjmp 3f
2:  subi r31, .LSHORT_IDS
    ld r30, X+
    rcall motetrace_long_entry
    ldi r25, 4
3:  lpm r24, Z
    ret
4:  mov r25, r31
    movw r30, r26
    ldd r24, Z + 2
    cpi r25, .LTEXT
    breq 5f
    ldd r24, Z + 3
    inc r24
5:  inc r24
    ldi r25, 3
    ret
    .popsection
