; The hot path: one routine for each size of record, which a trace point calls.
;
;   r26       the id's low byte; for a two-byte id, r27 is its high byte
;   up to r25 as many as 8 argument bytes, ending in r25
;   r25:r24   or the address of more
;
; It changes r0, r26, r27, Z, and for arguments in memory r24 and r25. It restores SREG. The inline
; form, in `src/avr/site.rs` and `c/motetrace_inline.h`, is the same instructions.
;
; A record is never split: it runs on into the slack, and the next one starts as far into the ring.
; The ring needs no alignment, so it costs no padding. With 256 bytes, the head and the limit are
; kept as the low bytes of addresses, which wrap by themselves. With any other size they are indices.
; Only their low bytes are compared, which can show less room than there is: `full.S` sees to that.

motetrace_variable __motetrace_ring, .LRING+.LMAX_ARGUMENT_BYTES+3, .LRECORDER
motetrace_variable __motetrace_head, .LINDEX_BYTES
motetrace_variable __motetrace_limit, .LINDEX_BYTES
motetrace_variable __motetrace_dropped, 4

; The cycles by which these settings hold interrupts off for longer than the defaults on a MicaZ.
.set .Lslower, 6 * .LCRYSTAL
.if .LRING < 256
  .set .Lslower, .Lslower + 3
.elseif .LRING > 256
  .set .Lslower, .Lslower + 6
.endif
.if .LFUNCTION
  .set .Lslower, .Lslower + 2
.elseif .LTCNT >= 0x60
  .set .Lslower, .Lslower + 2 - .LCRYSTAL
.endif

; The start of a routine: turns interrupts off, and points Z at the head. It goes to `full` unless
; the low bytes show room for so many.
;
; A ring that is filled to its limit counts as closed, so one that makes room stays a byte short.
.macro motetrace_open bytes, full
    motetrace_ready_clock
8:  cli
    lds r30, __motetrace_head
    lds r31, __motetrace_limit
    sub r31, r30
  .if .LRING < 256
    andi r31, .LRING - 1
  .endif
    cpi r31, \bytes + .Lmakes_room
    brlo \full
  .if .LRING == 256
    ; A low byte below that of the ring's start lies in the next page.
    ldi r31, hi8(__motetrace_ring)
    cpi r30, lo8(__motetrace_ring)
    adc r31, r1
  .else
    .if .LRING < 256
    ldi r31, 0
    .else
    lds r31, __motetrace_head + 1
    .endif
    subi r30, lo8(-(__motetrace_ring))
    sbci r31, hi8(-(__motetrace_ring))
  .endif
.endm

.macro motetrace_stamp register, spare=r1
    motetrace_now \register, \register, 1, \spare
    st Z+, \register
.endm

; Goes to `retry` if there is room after all. Else it drops the record, and restores SREG.
.macro motetrace_no_room bytes, retry
  .if .Lmakes_room
    ldi r31, \bytes + 1
    call __motetrace_make_room
    sbrs r30, 0
    rjmp \retry
  .else
    call __motetrace_drop
  .endif
.endm

.macro motetrace_copy_bytes count, register=r24
  .rept \count
    ld \register, X+
    st Z+, \register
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
.endm

.macro motetrace_from_registers long, size
    motetrace_open 3+\long+\size, 9f
  .if \long
    st Z+, r27
  .endif
    st Z+, r26
    motetrace_stamp r26, r27
  .irp register, 18,19,20,21,22,23,24,25
    .if \register + \size > 25
    st Z+, r\register
    .endif
  .endr
    motetrace_commit
    ret
9:
  .if .Lmakes_room
    motetrace_no_room 3+\long+\size, 8b
    ret
  .else
    jmp __motetrace_drop
  .endif
.endm

; Each byte that is loaded early takes two cycles from the time with interrupts off. That makes up for
; a long id, and for slower settings.
.macro motetrace_from_memory long, size
  .set .Lfirst_early, 24 - \long - (.Lslower + 1) / 2
    rjmp 2f
9:  motetrace_no_room 3+\long+\size, 8f
    rjmp 3f
2:  movw r30, r24
    movw r24, r26
    movw r26, r30
  .irp register, 16,17,18,19,20,21,22,23
    .if \register >= .Lfirst_early
    push r\register
    ld r\register, X+
    .endif
  .endr
    motetrace_open 3+\long+\size, 9b
  .if \long
    st Z+, r25
  .endif
    st Z+, r24
    motetrace_stamp r24
  .irp register, 16,17,18,19,20,21,22,23
    .if \register >= .Lfirst_early
    st Z+, r\register
    .endif
  .endr
    motetrace_copy_bytes \size-24+.Lfirst_early
    motetrace_commit
3:
  .irp register, 23,22,21,20,19,18,17,16
    .if \register >= .Lfirst_early
    pop r\register
    .endif
  .endr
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
    motetrace_stamp r20
  .if \has_channel
    st Z+, r18
  .endif
    st Z+, r22
    ret
9:  motetrace_no_room 4+.LMAX_ARGUMENT_BYTES, 8b
    rjmp 7f
.endm

; void record_bytes(const uint8_t *bytes, uint8_t length, uint8_t kind, uint8_t channel): from 1 to
; 32 bytes of text, or to 31 of data. The last six are loaded early, whether or not it has so many.
motetrace_function __motetrace_record_bytes
    push r17
    movw r26, r24
    mov r19, r22                    ; r19 = the copy's instructions: two for a byte, or one if it is early
    cpi r22, 6
    brlo 2f
    lsl r19
    subi r19, 6
2:  ldi r24, pm_lo8(.Lcopied)
    ldi r25, pm_hi8(.Lcopied)
    sub r24, r19
    sbc r25, r1
    push r24
    push r25
  .if .LPC_BYTES == 3
    ldi r21, pm_hh8(.Lcopied)
    sbc r21, r1
    push r21
  .endif
    movw r30, r26
    add r30, r22
    adc r31, r1
  .irp register, 25,24,23,21,19,17
    ld r\register, -Z
  .endr
    cpi r20, .LDATA
    breq 2f
    motetrace_begin_bytes 0
2:  motetrace_begin_bytes 1
7:
  .rept .LPC_BYTES
    pop r24
  .endr
    rjmp 3f
    motetrace_copy_bytes .LMAX_ARGUMENT_BYTES-6, r20
  .irp register, 17,19,21,23,24,25
    st Z+, r\register
  .endr
.Lcopied:
    motetrace_commit
3:  pop r17
    ret
motetrace_end __motetrace_record_bytes
