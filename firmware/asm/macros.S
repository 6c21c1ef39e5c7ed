; What the other files share.

.macro motetrace_in register, address
  .if \address < 0x60
    in \register, \address - 0x20
  .else
    lds \register, \address
  .endif
.endm

.macro motetrace_out address, register
  .if \address < 0x60
    out \address - 0x20, \register
  .else
    sts \address, \register
  .endif
.endm

.macro motetrace_function name
    .pushsection .text.\name,"ax",@progbits
    .balign 2
    .global \name
    .type \name, @function
\name:
.endm

.macro motetrace_end name
    .size \name, . - \name
    .popsection
.endm

.macro motetrace_variable name, bytes, kept=0
  .if \kept
    .pushsection .noinit,"aw",@nobits
  .else
    .pushsection .bss.\name,"aw",@nobits
  .endif
    .global \name
    .type \name, @object
\name:
    .zero \bytes
    motetrace_end \name
.endm

; Turns interrupts off. `unlock` restores all of SREG, from r0.
.macro motetrace_lock
    in r0, 0x3f
    cli
.endm

.macro motetrace_unlock
    out 0x3f, r0
.endm

; A 16-bit field of the drain's state, to which Y points.
.macro motetrace_get low, high, field
    ldd \low, Y + \field
    ldd \high, Y + \field + 1
.endm

.macro motetrace_set field, low, high
    std Y + \field, \low
    std Y + \field + 1, \high
.endm

.macro motetrace_point low, high, address
    ldi \low, lo8(\address)
    ldi \high, hi8(\address)
.endm

; Four registers = one more than a field of 32 bits.
.macro motetrace_one_more field, a, b, c, d
    motetrace_get \a, \b, \field
    motetrace_get \c, \d, \field+2
    subi \a, 0xFF
  .irp register, \b, \c, \d
    sbci \register, 0xFF
  .endr
.endm

; Indices into the ring, and distances. Unless they are wide, `high` is neither read nor set.
.macro motetrace_get_index low, high, field
    ldd \low, Y + \field
  .if .LWIDE
    ldd \high, Y + \field + 1
  .endif
.endm

.macro motetrace_set_index field, low, high
    std Y + \field, \low
  .if .LWIDE
    std Y + \field + 1, \high
  .endif
.endm

.macro motetrace_compare low, high, other_low, other_high
    cp \low, \other_low
  .if .LWIDE
    cpc \high, \other_high
  .endif
.endm

; Sets the carry if it is below a number. This may change `high`.
.macro motetrace_test_below low, high, number
    cpi \low, lo8(\number)
  .if .LWIDE
    sbci \high, hi8(\number)
  .endif
.endm

; Brings it back into the ring.
.macro motetrace_wrap low, high
  .if .LRING < 256
    andi \low, .LRING - 1
  .endif
  .if .LWIDE
    andi \high, (.LRING - 1) >> 8
  .endif
.endm

; These two subtract, around the ring: registers, or a number.
.macro motetrace_distance low, high, from_low, from_high
    sub \low, \from_low
  .if .LWIDE
    sbc \high, \from_high
  .endif
    motetrace_wrap \low, \high
.endm

.macro motetrace_back low, high, bytes
    subi \low, lo8(\bytes)
  .if .LWIDE
    sbci \high, hi8(\bytes)
  .endif
    motetrace_wrap \low, \high
.endm

; Z = the index after the record of r21 bytes at the cursor, in a flight recorder.
.macro motetrace_after_record
    motetrace_get r30, r31, .Lcursor
    add r30, r21
    adc r31, r1
    motetrace_wrap r30, r31
.endm

; Turns an index into an address.
.macro motetrace_address low, high
  .if .LWIDE == 0
    ldi \high, 0
  .endif
    subi \low, lo8(-(__motetrace_ring))
    sbci \high, hi8(-(__motetrace_ring))
.endm

; The head or the limit as an index. `ring.S` says how they are kept.
.macro motetrace_load low, high, variable
    lds \low, \variable
  .if .LRING == 256
    subi \low, lo8(__motetrace_ring)
  .endif
  .if .LRING > 256
    lds \high, \variable + 1
  .elseif .LWIDE
    ldi \high, 0
  .endif
.endm

; This changes `low`.
.macro motetrace_store variable, low, high
  .if .LRING == 256
    subi \low, lo8(-(__motetrace_ring))
  .endif
    sts \variable, \low
  .if .LRING > 256
    sts \variable + 1, \high
  .endif
.endm

; Sets the Z flag if the ring is closed. This changes `a` and `b`.
.macro motetrace_test_closed a, b
    lds \a, __motetrace_head
    lds \b, __motetrace_limit
    cp \a, \b
  .if .LRING > 256
    lds \a, __motetrace_head + 1
    lds \b, __motetrace_limit + 1
    cpc \a, \b
  .endif
.endm

; Reads the timer's 16 bits, with interrupts off and after `ready_clock`. `sleep.S` explains the
; crystal's, which changes `spare` unless that is r1.
.macro motetrace_now low, high, store=0, spare=r1
  .if .LFUNCTION
    lds \low, __motetrace_reading
  .else
    motetrace_in \low, .LTCNT
  .endif
  .if \store
    st Z+, \low
  .endif
  .if .LCRYSTAL
    lds \spare, __motetrace_state + .Lclock
    cp \low, \spare
    lds \high, __motetrace_state + .Lclock + 1
    .ifc \spare, r1
    clr r1
    .endif
    adc \high, r1
  .elseif .LFUNCTION
    lds \high, __motetrace_reading + 1
  .else
    motetrace_in \high, .LTCNT+1
  .endif
.endm

; Puts SREG in r0, and does the slow part of reading the clock, before interrupts are turned off.
; This changes Z.
.macro motetrace_ready_clock
    in r0, 0x3f
  .if .LCRYSTAL
    lds r30, __motetrace_drowsy
    sbrc r30, 0
    call __motetrace_wake
  .elseif .LFUNCTION
    call __motetrace_read_clock
  .endif
.endm

; Turns one of the UART's interrupts on or off. This may change `register`, and the flags.
.macro motetrace_uart_interrupt on, register, bit=.LUDRIE
  .if (.LUCSRB < 0x40) && \on
    sbi .LUCSRB - 0x20, \bit
  .elseif .LUCSRB < 0x40
    cbi .LUCSRB - 0x20, \bit
  .else
    motetrace_in \register, .LUCSRB
    .if \on
    sbr \register, 1 << \bit
    .else
    cbr \register, 1 << \bit
    .endif
    motetrace_out .LUCSRB, \register
  .endif
.endm

; With interrupts off: lets the UART's handler send from Z to the address whose low byte is r24.
; `interrupts.S` explains the variables. This changes r24 and r31.
.macro motetrace_start_uart
    cp r24, r30
    brsh 1f
    inc r31
    sts __motetrace_next_page, r31
    ldi r24, 0
1:  sts __motetrace_stop, r24
    motetrace_uart_interrupt 1, r24
.endm

; These two change r24.
.macro motetrace_set_register address, value
  .if \value
    ldi r24, \value
    motetrace_out \address, r24
  .else
    motetrace_out \address, r1
  .endif
.endm

.macro motetrace_set_bits address, bits
    motetrace_in r24, \address
    ori r24, \bits
    motetrace_out \address, r24
.endm
