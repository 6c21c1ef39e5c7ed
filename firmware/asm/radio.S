; Tracing over a radio: decides what the application's next packet is, and when it is due.
;
; The ring is a flight recorder's, and frames are made only when the application asks. Each is one
; message in a buffer of its own, which leaves in parts if a packet is too small for it.
;
; Packets are a turn apart, so no minute has more than the budget. What the last boot left in the ring
; is outside it, since the new boot records nothing until that has been sent.
;
; Throughout, Y and r20 are as in the drain, r16 is the room in a packet, and r17 the job.

.if .LRADIO

.set .Lmin_packet, 20
.set .Lmax_packet, 120
.set .Lshort_header, 10
.set .Lpart_header, 8

motetrace_variable __motetrace_message, .Lmax_packet
motetrace_variable __motetrace_message_length, 1
; How many of its bytes have left, and in how many parts.
motetrace_variable __motetrace_message_sent, 2
; When the last of each was made.
motetrace_variable __motetrace_last_turn, 4
motetrace_variable __motetrace_last_records, 4
motetrace_variable __motetrace_last_pulse, 4
motetrace_variable __motetrace_announcements, 1
; The clock at the last reset. A route can take long to return, so the new boot's runs meanwhile.
motetrace_variable __motetrace_last_clock, 6, 1

; Those times are the 32 bits of the clock from this byte on, which span at least 18 hours.
.if .LTICK_HZ > 65536
  .set .Lcoarse, 1
.else
  .set .Lcoarse, 0
.endif
.set .Lsecond, (.LTICK_HZ + 255 * .Lcoarse) >> (8 * .Lcoarse)
.set .Lturn, 60 * .Lsecond / .LBUDGET + 2
; Records wait for a full packet until this long after the last that had records.
.set .Lgathering, 3 * .Lsecond
; Pulses, and a hello with each fourth, take at most a sixth of the budget.
.set .Lpulse_period, 8 * .Lturn
motetrace_at_least .Lpulse_period, (8*.Lsecond)

; The jobs, by bit. With none set, it is to make a packet.
.set .Lfor_the_uart, 0
.set .Lonly_a_turn, 1

; Sets the carry unless so long has passed since a time. This changes r21 to r25, and Z.
.macro motetrace_has_passed since, duration
    motetrace_point r30, r31, \since
    rcall motetrace_since
    subi r22, (\duration) & 255
    .irp register, 23,24,25
    sbci r\register, ((\duration) >> (8 * (\register - 22))) & 255
    .endr
.endm

    .pushsection .text.__motetrace_drain,"ax",@progbits

; uint8_t may_resend(void)
    .global __motetrace_may_resend
__motetrace_may_resend:
    ldi r20, 1 << .Lonly_a_turn
    rjmp motetrace_attend

; uint8_t packet(void *payload, uint8_t size): gives its length, or 0.
    .global __motetrace_packet
__motetrace_packet:
    ldi r20, 0
    cpi r22, .Lmin_packet
    brlo 9f
    cpi r22, .Lmax_packet
    brlo motetrace_attend
; Does the job in r20 with the most room.
motetrace_attend_in_full:
    ldi r22, .Lmax_packet
; Does it as the drain, after a visit. `interrupts.S` explains `busy`.
motetrace_attend:
    motetrace_lock
    lds r18, __motetrace_started
    lds r19, __motetrace_busy
    cp r19, r18
    brlo 2f
    motetrace_unlock
9:  ldi r24, 0
    ret
2:  sts __motetrace_busy, r18
    motetrace_unlock
    .irp register, 10,11,14,15,16,17,28,29
    push r\register
    .endr
    movw r10, r24
    mov r16, r22
    mov r17, r20
    ldi r24, 0
    rcall __motetrace_drain
    motetrace_point r28, r29, __motetrace_state
    ldd r20, Y + .Lflags
    rcall motetrace_do_job
    std Y + .Lflags, r20
    mov r16, r24
    ldi r24, 0
    rcall motetrace_release
    mov r24, r16
    .irp register, 29,28,17,16,15,14,11,10
    pop r\register
    .endr
    ret

; r24 = what the caller gets. A packet goes to r11:r10.
motetrace_do_job:
    lds r24, __motetrace_phase
    sbrs r17, .Lfor_the_uart
    sbrc r24, .Lpast
    rjmp 2f
    motetrace_has_passed __motetrace_last_turn, .Lturn
    ldi r24, 0
    brlo 9f
2:  ldi r24, 1
    sbrc r17, .Lonly_a_turn
    rjmp 4f
    lds r24, __motetrace_message_length
    tst r24
    brne 3f
    rcall motetrace_choose_message
    lds r24, __motetrace_message_length
    tst r24
    breq 9f
3:  sbrc r17, .Lfor_the_uart
    rjmp motetrace_message_has_left
    rcall motetrace_fill_packet
4:  motetrace_point r26, r27, __motetrace_last_turn
; Notes the time at X. This changes r25, X and Z.
motetrace_note_time:
    lds r25, __motetrace_phase
    sbrc r25, .Lpast
9:  ret
    push r24
    motetrace_point r30, r31, __motetrace_state + .Lclock + .Lcoarse
    ldi r24, 4
    rcall motetrace_copy
    pop r24
    ret

; A visit while the ring is still the last boot's.
motetrace_keep_only_time:
    motetrace_ready_clock
    cli
    motetrace_now r18, r19
    motetrace_unlock
    motetrace_point r30, r31, __motetrace_state + .Lclock
    rcall motetrace_advance
    rjmp motetrace_begin_period

; r25..r22 = the time since the one at Z. This changes r21 and Z.
motetrace_since:
    clc
    .irp register, 22,23,24,25
    ldd r\register, Y + .Lclock + .Lcoarse + \register - 22
    ld r21, Z+
    sbc r\register, r21
    .endr
    ret

; Writes the message of r24 bytes, or its next part. Then r24 is the packet's length.
motetrace_fill_packet:
    movw r26, r10
    lds r18, __motetrace_message_sent
    tst r18
    brne 2f
    cp r16, r24
    brlo 2f
    push r24
    motetrace_point r30, r31, __motetrace_message
    rcall motetrace_copy
    pop r24
motetrace_message_has_left:
    sts __motetrace_message_length, r1
    sts __motetrace_message_sent, r1
    sts __motetrace_message_sent + 1, r1
    ret
2:  motetrace_point r26, r27, __motetrace_message
    motetrace_point r18, r19, 0xFFFF
    mov r21, r24
    mov r23, r24
    rcall motetrace_crc
    movw r30, r18                   ; Z = the message's CRC
    movw r26, r10
    lds r18, __motetrace_message_sent
    mov r24, r23
    sub r24, r18                    ; r24 = this part's bytes, and r19 its index
    lds r19, __motetrace_message_sent + 1
    subi r16, .Lpart_header
    ori r19, 0x80
    cp r16, r24
    brsh 3f
    mov r24, r16
    andi r19, 0x7F
3:  ldi r25, .LPART
    st X+, r25
    .irp field, .Lnode, .Lnode+1, .Lboot
    ldd r25, Y + \field
    st X+, r25
    .endr
    st X+, r30
    st X+, r31
    st X+, r19
    st X+, r24
    mov r30, r18
    ldi r31, 0
    subi r30, lo8(-(__motetrace_message))
    sbci r31, hi8(-(__motetrace_message))
    add r18, r24
    rcall motetrace_copy
    mov r24, r26
    sub r24, r10
    sbrc r19, 7
    rjmp motetrace_message_has_left
    inc r19
    sts __motetrace_message_sent, r18
    sts __motetrace_message_sent + 1, r19
    ret

; Makes the next message, if one is due.
motetrace_choose_message:
    rcall motetrace_next_record
    mov r14, r24                    ; r14 = the first record's size, or 0
    lds r24, __motetrace_phase
    sbrc r24, .Lpast
    rjmp motetrace_choose_from_the_past
    ; A trigger is done with when it has sent a ring's worth, or all.
    motetrace_get r24, r25, .Lbudget
    or r24, r25
    breq 2f
    tst r14
    brne 3f
2:  motetrace_set .Lbudget, r1, r1
    motetrace_lock
    lds r24, __motetrace_phase
    cbr r24, 1 << .Lsending
    sts __motetrace_phase, r24
    motetrace_unlock
  .if .LON_TRIGGER
    ; On a cable, a pulse says that no record waits.
    mov r24, r20
    cpse r14, r1
    cbr r24, 1 << .Lpulse_due
    sbrc r17, .Lfor_the_uart
    mov r20, r24
    clr r14
    rjmp 4f
  .endif
3:  push r22
    push r23
    sbrs r20, .Lpulse_due
    rcall motetrace_plan_announcement
    pop r19
    pop r18                         ; r19:r18 = the bytes that wait
4:  sbrc r20, .Lhello_due
    rjmp motetrace_hello
    tst r14
    breq 5f
    sbrc r17, .Lfor_the_uart        ; There records go before the pulse.
    rjmp motetrace_pack
5:  sbrs r20, .Lpulse_due
    rjmp 6f
    motetrace_point r26, r27, __motetrace_last_pulse
    rcall motetrace_note_time
    rjmp motetrace_pulse
6:  tst r14
    breq 8f
    mov r24, r16
    subi r24, .Lshort_header
    cp r18, r24
    cpc r19, r1
    brsh 7f
    motetrace_has_passed __motetrace_last_records, .Lgathering
    brlo 8f
7:  motetrace_point r26, r27, __motetrace_last_records
    rcall motetrace_note_time
    rjmp motetrace_pack
8:  ret

; The records come first, since their frames tell the host that this boot's clock has stopped.
motetrace_choose_from_the_past:
    cpse r14, r1
    rjmp motetrace_pack
    rcall motetrace_count_last_drops
    ; Records can be later than the last visit.
    motetrace_point r30, r31, __motetrace_last_clock
    rcall motetrace_restate
    sbrc r20, .Lpulse_due
    rjmp motetrace_pulse
    sbrc r20, .Lhello_due
    rjmp motetrace_hello
    rcall motetrace_begin_recording
    rcall motetrace_keep_time
    sbrc r17, .Lfor_the_uart
    rjmp motetrace_choose_message
    ret

; Lets a pulse fall due, and with some a hello. Nothing can be decoded without a first of each, so
; the second come soon.
motetrace_plan_announcement:
    sbrs r17, .Lfor_the_uart
    rjmp 2f
    motetrace_has_passed __motetrace_last_pulse, .Lsecond
    brlo 5f
    sbr r20, .Lannounce
5:  ret
2:  lds r18, __motetrace_announcements
    tst r18
    brne 3f
    motetrace_has_passed __motetrace_last_pulse, (.Lpulse_period/4)
    rjmp 4f
3:  motetrace_has_passed __motetrace_last_pulse, .Lpulse_period
4:  brlo 5b
    sbr r20, 1 << .Lpulse_due
    subi r18, 1
    brmi 6f
    brne 7f
6:  ldi r18, 4
    sbr r20, 1 << .Lhello_due
7:  sts __motetrace_announcements, r18
    ret

; Ends the message at X.
motetrace_end_announcement:
motetrace_end_message:
    subi r26, lo8(__motetrace_message)
    sts __motetrace_message_length, r26
    ret
    .popsection

.endif
