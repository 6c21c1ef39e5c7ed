; Writes hellos, pulses and the headers of records frames, as postcard would.

    .pushsection .text.__motetrace_drain,"ax",@progbits

motetrace_hello:
    ldi r24, .LHELLO
    rcall motetrace_begin
    ldi r24, .LVERSION
    st X+, r24
    ldi r24, 8                      ; node, boot, identity
    rcall motetrace_copy
    .irp byte, 1-.LCRYSTAL-.LFUNCTION, .LTIMER_HZ, .LTIMER_HZ>>8, .LTIMER_HZ>>16, .LTIMER_HZ>>24, .LSHIFT
      .if (\byte) & 255
    ldi r24, (\byte) & 255
    st X+, r24
      .else
    st X+, r1
      .endif
    .endr
    ldd r24, Y + .Lreset
    st X+, r24
    cbr r20, 1 << .Lhello_due
    rjmp motetrace_end_announcement

motetrace_pulse:
    ldi r24, .LPULSE
    rcall motetrace_begin
    ldi r24, 5                      ; node, boot, stamp
    rcall motetrace_copy
  .if .LRADIO
    adiw r30, .Lclock - .Lidentity - 1 ; Records may wait, so the cursor's time is not the present.
    lds r24, __motetrace_phase
    sbrs r24, .Lpast
    rjmp 2f
    motetrace_point r30, r31, __motetrace_last_clock
2:  ldi r24, 6
    rcall motetrace_copy
    motetrace_point r30, r31, __motetrace_state + .Lsent
    ldi r24, 8                      ; sent, dropped
  .else
    adiw r30, 3
    ldi r24, 14                     ; ticks, wraps, sent, dropped
  .endif
    rcall motetrace_copy
    cbr r20, 1 << .Lpulse_due
    rjmp motetrace_end_announcement

; All fields before the records' length, with the cursor's time at the first record. This changes
; r18, r19, r21 to r25, X and Z.
motetrace_records_header:
    ldi r24, .LRECORDS
    rcall motetrace_begin
    rcall motetrace_varint_16       ; node
    rcall motetrace_varint_16       ; boot
    ld r24, Z
    st X+, r24                      ; stamp
    adiw r30, .Lwraps - .Lidentity
    rcall motetrace_varint_32       ; wraps
    rcall motetrace_varint_32       ; sent
    rcall motetrace_varint_32       ; dropped
    rcall motetrace_age
    rjmp motetrace_varint

; r25..r22 = a frame's age: one more than the ticks from the cursor's time to this visit.
motetrace_age:
  .if .LRECORDER
    lds r18, __motetrace_phase
    ldi r22, 0
    sbrc r18, .Lpast
    rjmp 2f
  .endif
    clc
    .set .Lbyte, 0
    .irp register, 22,23,24,25,18,19
    ldd r\register, Y + .Lclock + .Lbyte
    ldd r21, Y + .Lticks + .Lbyte
    sbc r\register, r21
    .set .Lbyte, .Lbyte + 1
    .endr
    subi r22, 0xFF
    .irp register, 23,24,25,18,19
    sbci r\register, 0xFF
    .endr
    or r18, r19
    breq 3f
    ldi r22, 0xFF
2:  mov r23, r22
    movw r24, r22
3:  ret

; Starts a header with the tag in r24. X is where it goes on, and Z the state's first field.
motetrace_begin:
  .if .LRADIO
    motetrace_point r26, r27, __motetrace_message
  .else
    motetrace_point r26, r27, __motetrace_state + .Lenvelope + 1
    st X+, r1
  .endif
    st X+, r24
    movw r30, r28
    ret

; Copies r24 bytes from Z to X. This changes r25.
motetrace_copy:
    subi r24, 1
    brlo 2f
    ld r25, Z+
    st X+, r25
    rjmp motetrace_copy
2:  ret

; Each writes a varint to X: of the bytes at Z, or of r25..r22. They change r21 to r25.
motetrace_varint_32:
    .irp register, 22,23,24,25
    ld r\register, Z+
    .endr
    rjmp motetrace_varint
motetrace_varint_16:
    ld r22, Z+
    ld r23, Z+
    motetrace_point r24, r25, 0
motetrace_varint:
    cpi r22, 0x80
    cpc r23, r1
    cpc r24, r1
    cpc r25, r1
    brlo 3f
    mov r21, r22
    ori r21, 0x80
    st X+, r21
    lsl r22                         ; Seven bits right is one left and a byte right.
    rol r23
    rol r24
    rol r25
    mov r22, r23
    mov r23, r24
    mov r24, r25
    ldi r25, 0
    rol r25
    rjmp motetrace_varint
3:  st X+, r22
    ret
    .popsection
