; A base station's queue for its serial port: other motes' packets, and its own frames.
;
; The bytes from `next` to `end` wait, already framed. The queue starts afresh each time that it is
; empty, and only then takes a frame of the base station's own, whose age is so nearly right.

.if .LRADIO

; `end` has one byte, so there must be less than 256.
.set .Lqueue_size, 254
; Two delimiters, a COBS code and the CRC.
.set .Lframing, 5

motetrace_variable __motetrace_queue, .Lqueue_size

; void queue_own(void), while the queue is empty.
motetrace_function __motetrace_queue_own
  .if .LSTEERING
    lds r20, __motetrace_ack_due
    cpse r20, r1
    jmp motetrace_queue_ack
  .endif
    ldi r20, 1 << .Lfor_the_uart
    call motetrace_attend_in_full
    mov r22, r24
    motetrace_point r24, r25, __motetrace_message
    ldi r20, 0
    jmp __motetrace_enqueue
motetrace_end __motetrace_queue_own

; uint8_t relay(const void *packet, uint8_t length): 0 if there is no room for it now.
motetrace_function __motetrace_relay
    ldi r20, 2
; With r20 bytes of header, or none.
__motetrace_enqueue:
    mov r21, r22
    dec r21
    cpi r21, .Lmax_packet
    brlo 2f
    ldi r24, 1
    ret
2:  motetrace_lock
    lds r18, __motetrace_next
    lds r26, __motetrace_end
    cp r18, r26
    brne 3f
    motetrace_point r26, r27, __motetrace_queue
    sts __motetrace_next, r26
    sts __motetrace_next + 1, r27
    sts __motetrace_end, r26
3:  motetrace_unlock
    subi r26, lo8(__motetrace_queue)
    mov r23, r22
    add r23, r20                    ; r23 = the message's length
    mov r21, r26
    add r21, r23
    brcs 9f
    cpi r21, .Lqueue_size - .Lframing + 1
    brsh 9f
    ldi r27, 0
    subi r26, lo8(-(__motetrace_queue))
    sbci r27, hi8(-(__motetrace_queue))
    st X+, r1
    st X+, r1
    push r26
    push r27
    tst r20
    breq 4f
    ldi r20, .LRELAYED
    st X+, r20
    st X+, r22
4:  movw r30, r24
    mov r24, r22
    call motetrace_copy
    pop r31
    pop r30
    movw r26, r30
    mov r21, r23
    motetrace_point r18, r19, 0xFFFF
    call motetrace_crc
    st X+, r18
    st X+, r19
    st X+, r1
    ; COBS, as `seal.S` explains it. Z is just after the open code.
    mov r21, r26
    movw r26, r30
5:  ld r24, X+
    tst r24
    brne 5b
    mov r24, r26
    sub r24, r30
    st -Z, r24
    movw r30, r26
    cp r26, r21
    brne 5b
    sts __motetrace_end, r26
    ldi r24, 1
    ret
9:  ldi r24, 0
    ret
motetrace_end __motetrace_relay

.endif
