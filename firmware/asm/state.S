; The drain's state. `drain.S` explains its terms.

.set .Lstate_size, 0
.macro motetrace_field name, bytes
    .set .L\name, .Lstate_size
    .set .Lstate_size, .Lstate_size + \bytes
.endm

; These are in the order in which frames state them. The last four are as of the cursor.
motetrace_field node, 2
motetrace_field boot, 2
motetrace_field identity, 4
motetrace_field ticks, 2
motetrace_field wraps, 4
motetrace_field sent, 4
motetrace_field dropped, 4

motetrace_field flags, 1
motetrace_field cursor, 2
motetrace_field tail, 2
motetrace_field clock, 6            ; ticks and wraps at the last visit
motetrace_field seen, 2             ; the head at the last visit
motetrace_field newest, 1           ; the high byte of a time: the last entry in the ring is no older
motetrace_field period_start, 2
motetrace_field period_head, 2
motetrace_field next_hello, 2       ; in periods from now, or on the crystal as a time
motetrace_field reset, 1
.if .LRECORDER
motetrace_field budget, 2           ; bytes that a trigger may still send
motetrace_field discarded, 4
motetrace_field last_dropped, 4     ; `__motetrace_dropped` at the last reset
motetrace_field magic, 2
.endif

; The frame on its way out: the envelope, the ring's bytes up to the cursor, and the closing.
motetrace_field stage, 1
motetrace_field left, 1             ; ring bytes that the UART has not been given
motetrace_field envelope_length, 1
.if .LRADIO == 0
.set .Lclosing_size, 3
motetrace_field closing, 3          ; the CRC and a delimiter
motetrace_field envelope, 32        ; a delimiter, the first COBS code and the header
.endif

motetrace_variable __motetrace_state, .Lstate_size, .LRECORDER

; Where the start puts the boot's number.
.if .LRECORDER
  .set .Lthis_boot, __motetrace_this_boot
.else
  .set .Lthis_boot, __motetrace_state + .Lboot
.endif

; The flags, by bit. A caller can ask for the first three.
.set .Lhello_due, 0
.set .Lpulse_due, 1
.set .Lhurried, 2                   ; records do not wait, and the caller feeds the UART
.set .Lrecords_due, 3
.set .Lwas_dense, 4                 ; the last period was busy
.set .Lmarked, 5                    ; the last entry in the ring is a mark
.set .Lopen, 6
.set .Lsent_records, 7              ; a frame of records has left since the hello fell due
.set .Lannounce, (1 << .Lhello_due) | (1 << .Lpulse_due)

; The flight recorder's phase, by bit. With none set, it records.
.set .Ltriggered, 0
.set .Lsending, 1
.set .Lpast, 2                      ; the state is still that of the last boot

; The stages of a frame.
.set .Lempty, 0
.set .Lcomposed, 1
.set .Lsealed, 2
.set .Lin_envelope, 3
.set .Lin_ring, 4

.set .Llongest_record, 4 + .LMAX_ARGUMENT_BYTES

; A mark is this id, the time and the count of dropped records.
.set .Lmark, 0xFE
.set .Lmark_size, 11

; The timer's visits free what the UART has sent. Where they cannot be relied on for that, the UART
; gets the ring in chunks, and each brings a visit.
.set .Lin_chunks, .LPOLLED | .LCRYSTAL | (1 - .LALARM)
.if .LRING < 256
  .set .Lchunk, .LRING / 8
.else
  .set .Lchunk, 32
.endif

; Whether `shortcuts.S` applies.
.set .Lshortcuts, (.LRING == 256) & (1 - .Lin_chunks) & (1 - .LRECORDER)

; Whether a trace point may find room where the low bytes of the head and the limit show none.
.set .Lmakes_room, .LWIDE

; A closed ring opens when no more than this is left to send. Opening it sooner would chop an
; overloaded link into small frames.
.if .LRECORDER
  .set .Lreopen, .LRING / 4 * 3
.else
  .set .Lreopen, .LRING / 4
.endif
