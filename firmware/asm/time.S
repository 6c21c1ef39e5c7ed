; The drain's sense of time: it extends the timer to 48 bits, leaves marks in the ring, and decides
; when a frame is due.

; After this many ticks without a record, a mark restates the time. With a period of at most 8192
; ticks, a visit can be half the timer's range late before two records are a whole wrap apart.
.set .Lstale, 0x6000

    .pushsection .text.__motetrace_drain,"ax",@progbits

; Reads the timer, and makes sure that the next record's 16 bits will be enough. `seen` becomes the
; head as of that reading. Here r19:r18 is the timer and r23:r22 the head.
motetrace_keep_time:
    motetrace_ready_clock
    cli
    motetrace_now r18, r19
    motetrace_load r22, r23, __motetrace_head
    motetrace_load r24, r25, __motetrace_limit
    motetrace_unlock
    cbr r20, 1 << .Lopen
    motetrace_compare r22, r23, r24, r25
    breq 2f
    sbr r20, 1 << .Lopen
2:  motetrace_get_index r24, r25, .Lseen
    motetrace_compare r22, r23, r24, r25
    breq 3f
    cbr r20, 1 << .Lmarked
    std Y + .Lflags, r20
    ldd r25, Y + .Lperiod_start + 1
    std Y + .Lnewest, r25
    motetrace_set_index .Lseen, r22, r23
3:  motetrace_point r30, r31, __motetrace_state + .Lclock
    rcall motetrace_advance
    motetrace_get r26, r27, .Lperiod_start
    movw r24, r18
    sub r24, r26
    sbc r25, r27
    subi r24, lo8(.LPERIOD)
    sbci r25, hi8(.LPERIOD)
    brlo 4f
    rcall motetrace_end_period
4:  sbrs r20, .Lopen
    rjmp 6f
    motetrace_get_index r24, r25, .Lcursor
    motetrace_compare r22, r23, r24, r25
    brne 5f
    ; Nothing waits, so the next frame can state the time, and no mark is needed.
    std Y + .Lnewest, r19
    motetrace_point r30, r31, __motetrace_state + .Lclock
    rjmp motetrace_restate
5:  ldd r24, Y + .Lnewest
    mov r25, r19
    sub r25, r24
    cpi r25, hi8(.Lstale)
    brsh motetrace_mark
    ret
6:  motetrace_get_index r26, r27, .Ltail
    movw r24, r22
    motetrace_distance r24, r25, r26, r27
    motetrace_test_below r24, r25, .Lreopen+1
    brlo motetrace_mark
    ret

; Leaves a mark at the head and opens the ring, or closes the ring if there is no room.
motetrace_mark:
    movw r30, r22
    ; A mark replaces one that is still waiting, or a long silence would fill the ring.
    sbrs r20, .Lmarked
    rjmp 2f
    motetrace_get_index r24, r25, .Lcursor
    motetrace_compare r22, r23, r24, r25
    breq 2f
    motetrace_back r30, r31, .Lmark_size
2:  motetrace_get_index r26, r27, .Ltail
    motetrace_back r26, r27, 1      ; X = the limit of the open ring
    movw r24, r26
    motetrace_distance r24, r25, r30, r31
    motetrace_test_below r24, r25, .Lmark_size+1
    brsh 3f
    rcall motetrace_lock_at_head
    brne 5f
    motetrace_store __motetrace_limit, r22, r23
5:  motetrace_unlock
    ret
    ; It is written in two steps, to let interrupts in. The first alone does no harm.
3:  motetrace_address r30, r31
    rcall motetrace_lock_at_head
    brne 5b
    ldi r24, .Lmark
    st Z+, r24
    st Z+, r18
    st Z+, r19
    .irp byte, 2,3,4,5
    ldd r24, Y + .Lclock + \byte
    st Z+, r24
    .endr
    motetrace_unlock
    rcall motetrace_lock_at_head
    brne 5b
    sbrs r20, .Lopen
    rjmp 4f
    motetrace_load r24, r25, __motetrace_limit
    motetrace_compare r22, r23, r24, r25
    breq 5b                         ; A trace point has just closed the ring.
4:  motetrace_store __motetrace_limit, r26, r27
  .if .LRING > 256
    .irp byte, 0,1,2,3              ; Longer, but two cycles quicker.
    lds r24, __motetrace_dropped + \byte
    st Z+, r24
    .endr
  .else
    motetrace_point r26, r27, __motetrace_dropped
    motetrace_copy_bytes 4
  .endif
    motetrace_commit
  .if .LRING == 256
    subi r30, lo8(__motetrace_ring)
  .endif
  .if .LWIDE && (.LRING <= 256)
    ldi r31, 0
  .endif
    movw r22, r30
    motetrace_set_index .Lseen, r22, r23
    std Y + .Lnewest, r19
    sbr r20, 1 << .Lmarked
    ret

; Turns interrupts off, and sets the Z flag if the head is still r23:r22. This changes r25:r24.
motetrace_lock_at_head:
    motetrace_lock
    motetrace_load r24, r25, __motetrace_head
    motetrace_compare r22, r23, r24, r25
    ret

; Records wait for a fuller frame only while they keep coming: from the second busy period on.
motetrace_end_period:
    rcall motetrace_begin_period
    motetrace_set .Lperiod_start, r18, r19 ; No record after `seen` is older.
    motetrace_get_index r26, r27, .Lperiod_head
    motetrace_set_index .Lperiod_head, r22, r23
    movw r24, r22
    motetrace_distance r24, r25, r26, r27
    sbrs r20, .Lopen                ; A closed ring counts as busy.
  .if .LWIDE
    ldi r25, 0xFF
  .else
    ldi r24, 0xFF
  .endif
    mov r21, r20
    sbr r20, 1 << .Lrecords_due
    cbr r20, 1 << .Lwas_dense
    motetrace_test_below r24, r25, .LDENSE_BYTES
    brlo 2f
    sbr r20, 1 << .Lwas_dense
    sbrc r21, .Lwas_dense
    cbr r20, 1 << .Lrecords_due
2:
  .if .LRECORDER == 0
    motetrace_get r24, r25, .Lnext_hello
    .if .LHELLO_BY_TIME
    ; Each hello keeps the chip awake.
    cp r18, r24
    cpc r19, r25
    brmi 3f
    movw r24, r18
    subi r25, hi8(-(4 * .LTICK_HZ))
    .else
    sbiw r24, 1
    brne 3f
    motetrace_point r24, r25, .LPERIODS_A_SECOND
    .endif
    sbr r20, .Lannounce
    cbr r20, 1 << .Lsent_records
3:  motetrace_set .Lnext_hello, r24, r25
  .endif
    ret

; Asks the timer for the next visit. This changes r25:r24 and Z.
motetrace_begin_period:
  .if .LCRYSTAL
    in r0, 0x3f
    call __motetrace_settle
  .else
    motetrace_lock
  .endif
  .if .LALARM
    motetrace_now r24, r25
    subi r24, lo8(-(.LPERIOD))
    .if .LCRYSTAL == 0
    sbci r25, hi8(-(.LPERIOD))
    motetrace_out .LOCR+1, r25
    .endif
    motetrace_out .LOCR, r24
  .endif
    motetrace_unlock
    ret

; Moves the time at Z on to when the timer next shows r19:r18. This changes r24 to r27.
motetrace_advance:
    ld r24, Z
    ldd r25, Z + 1
    cp r18, r24
    cpc r19, r25
    in r0, 0x3f
    brsh 2f
    .irp register, 24,25,26,27
    ldd r\register, Z + \register - 22
    adc r\register, r1
    .endr
    cli
    .irp register, 24,25,26,27
    std Z + \register - 22, r\register
    .endr
2:  cli
    st Z, r18
    std Z + 1, r19
    motetrace_unlock
    ret

; Moves the cursor's time on to the time at Z. This changes r18, r19, r21 and r24 to r27.
;
; While interrupts are off, records can show wraps that no visit sees. The time at Z is then behind
; them, and is corrected, so that time never goes back.
motetrace_restate:
    ld r18, Z
    ldd r19, Z + 1
    .irp register, 24,25,26,27
    ldd r\register, Z + \register - 22
    .endr
    ldd r21, Y + .Lticks
    cp r18, r21
    ldd r21, Y + .Lticks + 1
    cpc r19, r21
    in r0, 0x3f
    .irp register, 24,25,26,27
    ldd r21, Y + .Lwraps + \register - 24
    cpc r\register, r21
    .endr
    brpl 3f
    lsr r0                          ; The carry of the ticks alone.
    .irp register, 24,25,26,27
    ldd r\register, Y + .Lwraps + \register - 24
    adc r\register, r1
    .endr
3:  motetrace_lock
    motetrace_set .Lticks, r18, r19
    .irp register, 24,25,26,27
    std Y + .Lwraps + \register - 24, r\register
    std Z + \register - 22, r\register
    .endr
    motetrace_unlock
    ret
    .popsection
