; The hot path: one routine for each size of record, which a trace point calls.
;
;   r26       the id's low byte; for a two-byte id, r27 is its high byte
;   up to r25 as many as 8 argument bytes, ending in r25
;   r25:r24   or the address of more
;
; It changes r0, r26, Z, and for arguments in memory r24, r25 and r27. It restores SREG. The inline
; form, in `src/avr/site.rs` and `c/motetrace_inline.h`, is the same instructions.
;
; A record is never split: it runs on into the slack, and the next one starts as far into the ring.
; The ring needs no alignment, so it costs no padding. With 256 bytes, the head and the limit are
; kept as the low bytes of addresses, which wrap by themselves. With any other size they are indices.

motetrace_variable __motetrace_ring, .LRING+.LMAX_ARGUMENT_BYTES+3, .LRECORDER
motetrace_variable __motetrace_head, .LINDEX_BYTES
motetrace_variable __motetrace_limit, .LINDEX_BYTES
motetrace_variable __motetrace_dropped, 4

; Points Z at the head if there is room for so many bytes, and else goes to `full`.
.macro motetrace_reserve bytes, full
  .if .LRING <= 256
    lds r30, __motetrace_head
    lds r31, __motetrace_limit
    sub r31, r30
    .if .LRING < 256
    andi r31, .LRING - 1
    .endif
    cpi r31, \bytes
    brlo \full
  .else
    lds r30, __motetrace_limit
    lds r31, __motetrace_limit + 1
    lds r1, __motetrace_head
    sub r30, r1
    lds r1, __motetrace_head + 1
    sbc r31, r1
    clr r1
    andi r31, (.LRING - 1) >> 8
    sbiw r30, \bytes
    brlo \full
    lds r30, __motetrace_head
    lds r31, __motetrace_head + 1
  .endif
  .if .LRING == 256
    ; A low byte below that of the ring's start lies in the next page.
    ldi r31, hi8(__motetrace_ring)
    cpi r30, lo8(__motetrace_ring)
    adc r31, r1
  .else
    .if .LRING < 256
    ldi r31, 0
    .endif
    subi r30, lo8(-(__motetrace_ring))
    sbci r31, hi8(-(__motetrace_ring))
  .endif
.endm

; The start of a routine, up to the room for its record. A ring that is filled to its limit counts as
; closed, so the flight recorder stays a byte short of that.
.macro motetrace_open bytes, full
    motetrace_lock
    motetrace_wake_if_drowsy
8:  motetrace_reserve \bytes+.LRECORDER, \full
.endm

.macro motetrace_stamp register
    motetrace_now \register, \register, 1
    st Z+, \register
.endm

; The flight recorder makes room if it can, and tries again.
.macro motetrace_no_room retry
  .if .LRECORDER
    call __motetrace_overwrite
    brcc \retry
  .endif
.endm

.macro motetrace_copy_bytes count
  .rept \count
    ld r24, X+
    st Z+, r24
  .endr
.endm

; Makes Z the head. Unless the ring has 256 bytes, Z becomes an index.
.macro motetrace_store_head
  .if .LRING != 256
    subi r30, lo8(__motetrace_ring)
  .endif
  .if .LRING < 256
    andi r30, .LRING - 1
  .endif
  .if .LRING > 256
    sbci r31, hi8(__motetrace_ring)
    andi r31, (.LRING - 1) >> 8
    sts __motetrace_head + 1, r31
  .endif
    sts __motetrace_head, r30
.endm

.macro motetrace_commit
    motetrace_store_head
    motetrace_unlock
    ret
.endm

.macro motetrace_from_registers long, size
    motetrace_open 3+\long+\size, 9f
  .if \long
    st Z+, r27
  .endif
    st Z+, r26
    motetrace_stamp r26
  .irp register, 18,19,20,21,22,23,24,25
    .if \register + \size > 25
    st Z+, r\register
    .endif
  .endr
    motetrace_commit
9:  motetrace_no_room 8b
    jmp __motetrace_drop
.endm

; What can be done with interrupts on comes first. A long id makes up for its byte by an early load.
.macro motetrace_from_memory long, size
    rjmp 2f
9:  motetrace_no_room 8f
  .if \long
    pop r23
  .endif
    jmp __motetrace_drop
2:  movw r30, r24
    movw r24, r26
    movw r26, r30
  .if \long
    push r23
    ld r23, X+
  .endif
    motetrace_open 3+\long+\size, 9b
  .if \long
    st Z+, r25
  .endif
    st Z+, r24
    motetrace_stamp r24
  .if \long
    st Z+, r23
  .endif
    motetrace_copy_bytes \size-\long
    motetrace_store_head
    motetrace_unlock
  .if \long
    pop r23
  .endif
    ret
.endm

.macro motetrace_recorder long, size
  motetrace_function __motetrace_record_\long\()_\size
  .if \size <= 8
    motetrace_from_registers \long, \size
  .else
    motetrace_from_memory \long, \size
  .endif
  motetrace_end __motetrace_record_\long\()_\size
.endm

; The linker keeps only those that are called.
.irp size, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32
    motetrace_recorder 0, \size
    motetrace_recorder 1, \size
.endr

; Text or data, up to the copy. A `ret` enters that, at the address that is on the stack.
.macro motetrace_begin_bytes has_channel
    motetrace_open 4+.LMAX_ARGUMENT_BYTES, 9f
    st Z+, r20
    motetrace_stamp r24
  .if \has_channel
    st Z+, r18
  .endif
    st Z+, r22
    st Z+, r23
    ret
9:  motetrace_no_room 8b
    rjmp 7f
.endm

; void record_bytes(const uint8_t *bytes, uint8_t length, uint8_t kind, uint8_t channel): from 1 to
; 32 bytes of text, or to 31 of data.
motetrace_function __motetrace_record_bytes
    movw r26, r24
    ld r23, X+
    ldi r24, pm_lo8(.Lcopied + 4)
    ldi r25, pm_hi8(.Lcopied + 4)
    ldi r21, pm_hh8(.Lcopied + 4)
  .rept 2                           ; Each byte after the first takes two instructions.
    sub r24, r22
    sbc r25, r1
    sbc r21, r1
  .endr
    push r24
    push r25
  .if .LPC_BYTES == 3
    push r21
  .endif
    cpi r20, .LDATA
    breq 2f
    motetrace_begin_bytes 0
2:  motetrace_begin_bytes 1
7:
  .rept .LPC_BYTES
    pop r24
  .endr
    jmp __motetrace_drop
    motetrace_copy_bytes .LMAX_ARGUMENT_BYTES-1
.Lcopied:
    motetrace_commit
motetrace_end __motetrace_record_bytes

; Closes the ring, so that no shorter record slips into the gap, and counts the record.
motetrace_function __motetrace_drop
  .if .LRING > 256
    lds r30, __motetrace_head + 1
    sts __motetrace_limit + 1, r30
  .endif
  .if (.LRING > 256) || .LRECORDER
    lds r30, __motetrace_head
  .endif
    sts __motetrace_limit, r30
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
