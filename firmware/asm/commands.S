; Receives the host's commands, and answers them. `steering.S` runs their actions.
;
; Each byte is unstuffed and added to the CRC as it comes, so no interrupt takes long. There is room
; for one action. While that is held, only the header of a frame is kept, which tells a retry.

.if .LSTEERING

; The offsets in a command.
.set .Lcommand_node, 1
.set .Lcommand_sequence, 9
.set .Lcommand_length, 15
.set .Lcommand_steps, 16
.set .Lmax_steps, 48
; The inbox ends in a spare byte, for each that is not kept.
.set .Lspare, .Lcommand_steps + .Lmax_steps + 2

; The statuses of an ack.
.set .Lrefused, 0
.set .Lwaiting, 1
.set .Ldone, 2

.set .Lin_count, 0                  ; the frame's bytes so far, with its first COBS code
.set .Lin_run, 1                    ; bytes until the next code
.set .Lin_crc, 2
.set .Lin_missed, 4                 ; not 0 if a byte of this frame was not kept
; The last command that was taken.
.set .Llast_status, 5
.set .Llast_sequence, 6
.set .Llast_place, 10
.set .Llast_length, 12
.set .Linbox, 13

motetrace_variable __motetrace_commands, .Linbox+.Lspare+1
; 1 until the action begins to run. Each safe point reads it.
motetrace_variable __motetrace_action_waits, 1
motetrace_variable __motetrace_ack_due, 1

; void receive(uint8_t byte), from one context only. It leaves r20 and r23 alone.
motetrace_function __motetrace_receive
    motetrace_point r30, r31, __motetrace_commands
    ldd r25, Z + .Lin_count
    ldd r22, Z + .Lin_run
    ldd r18, Z + .Lin_crc
    ldd r19, Z + .Lin_crc + 1
    tst r24
    breq motetrace_end_frame
    subi r22, 1
    brsh 2f
    mov r22, r24                    ; A code stands for a zero, unless it is the first.
    dec r22
    ldi r24, 0
2:  std Z + .Lin_run, r22
    cpi r25, .Lspare + 2
    brsh 9f
    inc r25
    std Z + .Lin_count, r25
    subi r25, 2
    brlo 9f
    cpi r25, .Lcommand_steps
    brlo 3f
    ldd r21, Z + .Llast_status
    cpi r21, .Lwaiting
    brne 3f
    std Z + .Lin_missed, r21
    ldi r25, .Lspare
3:  motetrace_point r26, r27, __motetrace_commands + .Linbox
    add r26, r25
    adc r27, r1
    st X, r24
    ldi r21, 1
    call motetrace_crc
    std Z + .Lin_crc, r18
    std Z + .Lin_crc + 1, r19
9:  ret

motetrace_end_frame:
    ldd r21, Z + .Lin_missed
    std Z + .Lin_count, r1
    std Z + .Lin_run, r1
    std Z + .Lin_missed, r1
    ldi r24, 0xFF
    std Z + .Lin_crc, r24
    std Z + .Lin_crc + 1, r24
    or r18, r19                     ; The CRC of a message and its CRC is 0.
    or r18, r22
    brne 9b
    subi r25, 1 + .Lcommand_steps + 2
    cpi r25, .Lmax_steps + 1
    brsh 9b
    ldd r24, Z + .Linbox + .Lcommand_length
    cp r24, r25
    ldd r24, Z + .Linbox
    ldi r25, .LCOMMAND
    cpc r24, r25
    lds r24, __motetrace_started
    ldi r25, 1
    cpc r24, r25
    brne 9b
  .if .LRECORDER
    lds r24, __motetrace_phase
    sbrc r24, .Lpast
    rjmp 9b
  .endif
    motetrace_point r26, r27, __motetrace_state + .Lnode
    .irp byte, 0,1,2,3,4,5,6,7      ; node, boot, identity
    ld r24, X+
    ldd r25, Z + .Linbox + .Lcommand_node + \byte
    cpc r24, r25
    .endr
    brne 8f
    .irp byte, 0,1,2,3
    ldd r24, Z + .Llast_sequence + \byte
    ldd r25, Z + .Linbox + .Lcommand_sequence + \byte
    cpc r24, r25
    .endr
    breq 7f
    tst r21
    breq 5f
    ; The host has given the last action up. Unless that is running, the retry will find room.
    motetrace_lock
    lds r24, __motetrace_action_waits
    sts __motetrace_action_waits, r1
    cpse r24, r1
    std Z + .Llast_status, r1
    motetrace_unlock
8:  ret
5:  ldi r24, .Lwaiting
    motetrace_lock
    sts __motetrace_action_waits, r24
    std Z + .Llast_status, r24
    .irp byte, 0,1,2,3,4,5,6        ; sequence, place, length
    ldd r24, Z + .Linbox + .Lcommand_sequence + \byte
    std Z + .Llast_sequence + \byte, r24
    .endr
    motetrace_unlock
7:  ldi r24, 1
    sts __motetrace_ack_due, r24
    ret
motetrace_end __motetrace_receive

; It turns only its own interrupt off. A visit meanwhile could take several bytes' time, so it also
; becomes the drain, unless it has interrupted that. `interrupts.S` explains `busy`.
.macro motetrace_receiver_handler vector
  motetrace_function \vector
    push r31
    push r30
    in r31, 0x3f
    push r31
    motetrace_uart_interrupt 0, r30, .LRXCIE
    lds r30, __motetrace_busy
    mov r31, r30
    ori r31, 1
    sts __motetrace_busy, r31
    sei
    .irp register, 30,0,1,18,19,21,22,24,25,26,27
    push r\register
    .endr
    clr r1
    motetrace_in r24, .LUDR
    call __motetrace_receive
    .irp register, 27,26,25,24,22,21,19,18,1,0,31
    pop r\register
    .endr
    cli
    motetrace_uart_interrupt 1, r30, .LRXCIE
    sbrs r31, 0
    jmp motetrace_leave
    jmp motetrace_restore
  motetrace_end \vector
.endm

.if .LPOLLED == 0
motetrace_receiver_vector
.endif

    .pushsection .text.__motetrace_drain,"ax",@progbits

; Writes an ack's fields to X, from the state at Z. A command can come meanwhile. The status is read
; last, so that the old one never goes with the new sequence.
motetrace_ack_fields:
    sts __motetrace_ack_due, r1
    ldi r24, 4                      ; node, boot
    rcall motetrace_copy
    motetrace_point r30, r31, __motetrace_commands + .Llast_sequence
    ldi r24, 4
    rcall motetrace_copy
    lds r24, __motetrace_commands + .Llast_status
    st X+, r24
    ret

.if .LRADIO
motetrace_variable __motetrace_ack, 10

; In place of `queue_own`.
motetrace_queue_ack:
    motetrace_point r26, r27, __motetrace_ack
    ldi r24, .LACK
    st X+, r24
    motetrace_point r30, r31, __motetrace_state
    rcall motetrace_ack_fields
    motetrace_point r24, r25, __motetrace_ack
    ldi r22, 10
    ldi r20, 0
    jmp __motetrace_enqueue
.else
; In place of `compose`. An ack comes before any other frame, and also leaves a flight recorder.
motetrace_acknowledge_or_compose:
    lds r24, __motetrace_ack_due
    tst r24
    brne 2f
  .if .LRECORDER
    lds r24, __motetrace_phase
    sbrs r24, .Lsending
    ret
  .endif
    rjmp motetrace_compose
2:  ldi r24, .LACK
    rcall motetrace_begin
    rcall motetrace_ack_fields
    rjmp motetrace_end_announcement
.endif
    .popsection

.endif
