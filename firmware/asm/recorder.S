; The flight recorder: the ring keeps the latest records, and sends them only when it is triggered.
;
; Each visit discards the oldest until a quarter of the ring is free, so that trace points cost what
; they usually do. One that still finds no room discards some itself. Each counts as dropped.
;
; The ring and the drain's state are in `.noinit`. After a reset that kept the RAM, they are sent as
; frames of the last boot before the new one begins.

.if .LRECORDER

motetrace_variable __motetrace_phase, 1
motetrace_variable __motetrace_this_boot, 2

; Tells a state from what RAM holds at power-up, together with the identity.
.set .Lmagic_number, 0x5AC3
.set .Lpower_on_or_brown_out, 0x05

; This runs before `.bss` is cleared. The head must be in there, to close the ring until the start.
    .pushsection .init3,"ax",@progbits
    motetrace_point r30, r31, __motetrace_state
    lds r24, __motetrace_phase
    lds r25, __motetrace_started
    sbrc r24, .Lpast
    ldi r25, 0
    tst r25
    breq 2f
    motetrace_load r24, r25, __motetrace_head
    std Z + .Lseen, r24
    std Z + .Lseen + 1, r25
    .irp byte, 0,1,2,3
    lds r24, __motetrace_dropped + \byte
    std Z + .Llast_dropped + \byte, r24
    .endr
  .if .LRADIO
    .irp byte, 0,1,2,3,4,5
    ldd r24, Z + .Lclock + \byte
    sts __motetrace_last_clock + \byte, r24
    .endr
  .endif
2:
    .popsection

; void trigger(void)
motetrace_function __motetrace_trigger
  .if .LCRYSTAL
    motetrace_ready_clock           ; That brings the next visit forward.
  .endif
    motetrace_lock
    lds r24, __motetrace_phase
    sbr r24, 1 << .Ltriggered
    sts __motetrace_phase, r24
    motetrace_unlock
    ret
motetrace_end __motetrace_trigger

    .pushsection .text.__motetrace_drain,"ax",@progbits

; For a trace point with no room, which has become the drain: discards the oldest record. This changes
; r24, r25, Z and the flags.
__motetrace_overwrite:
    .irp register, 0,18,19,20,21,22,23,26,27,28,29
    push r\register
    .endr
    motetrace_point r28, r29, __motetrace_state
    ; The head may come round to where the last visit saw it.
    ldi r24, 0xFF
    std Y + .Lseen + 1, r24
    rcall motetrace_discard
    ; An interrupt that found no room meanwhile has closed the ring, which only a visit opens.
    motetrace_test_closed r24, r25
    ldi r24, 0
    brne 2f
    ldi r24, 1 << 1
2:  rcall motetrace_release
    .irp register, 29,28,27,26,23,22,21,20,19,18,0
    pop r\register
    .endr
    ret

; Stops being the drain, and has a visit if `busy` or r24 has the bit that asks for one.
motetrace_release:
    motetrace_lock
    lds r25, __motetrace_busy
    sts __motetrace_busy, r1
    motetrace_unlock
    or r25, r24
    ldi r24, 0
    sbrc r25, 1
    jmp __motetrace_request
    ret

; This changes r0, r18, r19, r21 to r27, and Z.
motetrace_discard:
    motetrace_get r26, r27, .Lcursor
    motetrace_address r26, r27
    ld r31, X+
    cpi r31, .Lmark
    brne 2f
    movw r30, r26
    rcall motetrace_take_mark
    rjmp motetrace_free_to_tail
2:  rcall motetrace_size
    add r24, r25
    mov r21, r24
    ld r18, X+
    ld r19, X+
    motetrace_point r30, r31, __motetrace_state + .Lticks
    rcall motetrace_advance
    motetrace_after_record
    motetrace_one_more .Ldiscarded, r24, r25, r26, r27
    motetrace_one_more .Ldropped, r18, r19, r22, r23
    motetrace_lock
    motetrace_set .Ltail, r30, r31
    motetrace_set .Lcursor, r30, r31
    ; In this order, a reset between the two does not make the total go back.
    motetrace_set .Ldiscarded, r24, r25
    motetrace_set .Ldiscarded+2, r26, r27
    motetrace_set .Ldropped, r18, r19
    motetrace_set .Ldropped+2, r22, r23
    motetrace_unlock
    rjmp motetrace_free_to_tail

; The start of a visit: makes room, or begins to send. Meanwhile only a trigger can change the phase.
motetrace_keep_recording:
    lds r23, __motetrace_phase
    tst r23
    brne 2f
    motetrace_lock
    motetrace_load r24, r25, __motetrace_head
    motetrace_unlock
    motetrace_get r26, r27, .Lcursor
    motetrace_distance r24, r25, r26, r27
    motetrace_test_below r24, r25, .Lreopen+1
    brlo 3f
    ; Beyond where the last visit saw it, the head may come round to there with no mark before it.
    motetrace_get r24, r25, .Lseen
    motetrace_compare r24, r25, r26, r27
    brne 4f
    cbr r20, 1 << .Lmarked
4:  rcall motetrace_discard
    rjmp motetrace_keep_recording
2:
  .if .LRADIO
    mov r26, r23
    mov r27, r20
  .endif
    andi r23, (1 << .Ltriggered) | (1 << .Lpast)
    cpi r23, 1 << .Ltriggered
    brne 3f
    ldi r23, 1 << .Lsending
    sts __motetrace_phase, r23
    rcall motetrace_allow_a_ring
  .if .LRADIO
    ; With a hello and a pulse for each, frequent triggers would leave no turn for records.
    .if .LON_TRIGGER
    sbrc r26, .Lsending
    .endif
    mov r20, r27
  .endif
3:  ret

; A mote that traces faster than the link must still get back to recording.
motetrace_allow_a_ring:
    motetrace_point r24, r25, .LRING
    motetrace_set .Lbudget, r24, r25
    sbr r20, .Lannounce
    ret

.if .LRADIO == 0
; Chooses the next frame, with r21 to r23 as `compose` has them. The hello comes last: a host that
; has had none holds the records until it also knows the time, and so places them rightly.
motetrace_choose:
    motetrace_get r24, r25, .Lbudget
    tst r21
    breq 3f
    sbiw r24, 0
    breq 4f
    rcall motetrace_records
    motetrace_get r24, r25, .Lbudget
    ldd r22, Y + .Lleft
    sub r24, r22
    sbc r25, r1
    brlo 2f
    cpse r22, r1                    ; Only a ring that was written over gives an empty frame.
    rjmp 6f
2:  motetrace_point r24, r25, 0
6:  motetrace_set .Lbudget, r24, r25
    sbr r20, 1 << .Lpulse_due
    ret
3:  motetrace_set .Lbudget, r1, r1
    lds r24, __motetrace_phase
    sbrs r24, .Lpast
    rjmp 7f
    rcall motetrace_count_last_drops
7:  sbrc r20, .Lpulse_due
    rjmp motetrace_pulse
4:  sbrc r20, .Lhello_due
    rjmp motetrace_hello
    motetrace_lock
    lds r24, __motetrace_phase
    cbr r24, 1 << .Lsending
    sts __motetrace_phase, r24
    motetrace_unlock
    sbrs r24, .Lpast
    ret
    rcall motetrace_begin_recording
    rcall motetrace_keep_time
    rjmp motetrace_compose
.endif

; No mark tells of the records that found no room just before the reset.
motetrace_count_last_drops:
    motetrace_point r30, r31, __motetrace_state + .Llast_dropped
    rcall motetrace_total_dropped
    motetrace_set .Ldropped, r24, r25
    motetrace_set .Ldropped+2, r26, r27
    ret

; r27..r24 = the records that were discarded, and the count at Z of those that found no room.
motetrace_total_dropped:
    clc
    .irp register, 24,25,26,27
    ld r\register, Z+
    ldd r21, Y + .Ldiscarded + \register - 24
    adc r\register, r21
    .endr
    ret

; At the start: sets the phase if the state is that of a boot of the firmware r21..r18.
motetrace_recall:
    lds r24, __motetrace_reset_flags
    andi r24, .Lpower_on_or_brown_out
    brne 2f
    motetrace_get r24, r25, .Lmagic
    subi r24, lo8(.Lmagic_number)
    sbci r25, hi8(.Lmagic_number)
    .irp register, 18,19,20,21
    ldd r24, Y + .Lidentity + \register - 18
    cpc r24, r\register
    .endr
    brne 2f
    ldi r24, (1 << .Lpast) | (1 << .Lsending)
    sts __motetrace_phase, r24
2:  ret

; At the start, with the peripherals ready. A polled link takes the past in its own time.
motetrace_send_the_past:
  .if .LRADIO
    .irp byte, 0,1,2,3,4,5
    std Y + .Lclock + \byte, r1
    .endr
  .endif
    lds r24, __motetrace_phase
    sbrs r24, .Lpast
    rjmp motetrace_begin_recording
    .irp field, .Lseen, .Lcursor
    motetrace_get r24, r25, \field
    motetrace_wrap r24, r25
    motetrace_set \field, r24, r25
    .endr
    motetrace_set .Ltail, r24, r25
    std Y + .Lleft, r1
    std Y + .Lstage, r1
    ldi r20, 0
    rcall motetrace_allow_a_ring
    std Y + .Lflags, r20
  .if .LPOLLED
    ret
  .else
    jmp __motetrace_send_all
  .endif

motetrace_begin_recording:
  .if .LRADIO
    .irp byte, 0,1,2,3,4,5
    ldd r0, Y + .Lclock + \byte
    push r0
    .endr
  .endif
    motetrace_point r30, r31, __motetrace_state + .Lstate_size
    ldi r24, .Lstate_size - .Lticks
2:  st -Z, r1
    dec r24
    brne 2b
  .if .LRADIO
    .irp byte, 5,4,3,2,1,0
    pop r0
    std Y + .Lclock + \byte, r0
    .endr
  .endif
    lds r24, __motetrace_this_boot
    lds r25, __motetrace_this_boot + 1
    motetrace_set .Lboot, r24, r25
    rcall motetrace_begin_boot
    motetrace_lock
    lds r24, __motetrace_phase
  .if .LRADIO
    cbr r24, (1 << .Lpast) | (1 << .Lsending)
  .else
    cbr r24, 1 << .Lpast
    sbr r24, 1 << .Lsending
  .endif
    sts __motetrace_phase, r24
    motetrace_point r24, r25, .Lmagic_number
    motetrace_set .Lmagic, r24, r25
    motetrace_unlock
    ret
    .popsection

.else

; Records are on their way already.
motetrace_function __motetrace_trigger
    ret
motetrace_end __motetrace_trigger

.endif
