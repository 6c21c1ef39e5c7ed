; What follows from the settings. Rust's build script and `c/motetrace.S` each set those, and the
; addresses of the registers, as symbols in capitals that start with `.L`.

; From the protocol.
.set .LVERSION, 1
.set .LHELLO, 0
.set .LPULSE, 1
.set .LRECORDS, 2
.set .LSHORT, 3
.set .LCOMMAND, 4
.set .LACK, 5
.set .LRELAYED, 6
.set .LPART, 7
.set .LMAX_RECORD_BYTES, 220
.set .LMAX_ARGUMENT_BYTES, 32
.set .LSHORT_IDS, 0xF0
.set .LTEXT, 0xFC
.set .LDATA, 0xFD
.set .LTIME, 0xFE
.set .LPADDING, 0xFF
.set .LTABLE_VERSION, 1
.set .LBUILD_ENTRY, 3

.macro motetrace_at_most symbol, limit
  .if \symbol > (\limit)
    .set \symbol, \limit
  .endif
.endm

.macro motetrace_at_least symbol, limit
  .if \symbol < (\limit)
    .set \symbol, \limit
  .endif
.endm

; Only C can read the time from a function.
.ifndef .LFUNCTION
  .set .LFUNCTION, 0
.endif

; Over a radio the ring is a flight recorder in either mode, since a route can fail.
.set .LRECORDER, .LON_TRIGGER | .LRADIO

.set .LINDEX_BYTES, 1 + (.LRING / 257)
motetrace_at_most .LINDEX_BYTES, 2
; Whether the drain's indices have a high byte. The flight recorder has a use for that in any ring.
.set .LWIDE, (.LINDEX_BYTES - 1) | .LRECORDER

; The drain's period in ticks: at most 10 ms for a lone record's sake, an eighth of the timer's
; range, and the time in which the link carries a quarter of the ring.
.set .LTICK_HZ, .LTIMER_HZ >> .LSHIFT
.set .LPERIOD, (.LTICK_HZ / 32) * (.LRING / 32) / ((.LBAUD + 1279) / 1280) * 2
motetrace_at_most .LPERIOD, 8192
motetrace_at_most .LPERIOD, (.LTICK_HZ/100)
; Any more often, and its visits would be a load of their own.
motetrace_at_least .LPERIOD, (.LTICK_HZ/(.LCLOCK_HZ/4096))
motetrace_at_least .LPERIOD, 3
.set .LPERIODS_A_SECOND, .LTICK_HZ / .LPERIOD

; Where the chip sleeps, periods differ in length, so hellos go by the clock if its 16 bits allow.
.set .LHELLO_BY_TIME, .LCRYSTAL | (.LFUNCTION & (.LTICK_HZ <= 4096))

; So many bytes in a period make the link busy.
.set .LDENSE_BYTES, .LBAUD * 3 / 100 / .LPERIODS_A_SECOND
motetrace_at_most .LDENSE_BYTES, (.LRING/8)
motetrace_at_least .LDENSE_BYTES, 4

; The timer's clock select bits.
.if .LCRYSTAL == 0
  .set .LCS, .LSHIFT / 3 + 1
.elseif .LSHIFT == 3
  .set .LCS, 2
.else
  .set .LCS, .LSHIFT - 2
.endif

; The nearest baud rate. Single speed wins a tie, since it samples more often.
.set .LBIT_CYCLES, (.LCLOCK_HZ + .LBAUD * 4) / (.LBAUD * 8)
motetrace_at_least .LBIT_CYCLES, 1
.if ((.LBIT_CYCLES & 1) == 1) && (.LBIT_CYCLES <= 4096)
  .set .LU2X, 1 << 1
  .set .LUBRR, .LBIT_CYCLES - 1
.else
  .set .LU2X, 0
  .set .LUBRR, .LBIT_CYCLES / 2 - 1
.endif

; Bits of the USART, which are the same on each chip.
.set .LUDRE, 1 << 5
.set .LTXC, 1 << 6
.set .LTXEN, 1 << 3
.set .LRXEN, 1 << 4
; These two are the bits' numbers.
.set .LUDRIE, 5
.set .LRXCIE, 7
