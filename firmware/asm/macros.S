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

; Reads the timer's 16 bits, with interrupts off. `sleep.S` explains the crystal's.
.macro motetrace_now low, high, store=0
  .if .LFUNCTION
    call __motetrace_read_clock
    lds \low, __motetrace_reading
  .else
    motetrace_in \low, .LTCNT
  .endif
  .if \store
    st Z+, \low
  .endif
  .if .LCRYSTAL
    lds r1, __motetrace_state + .Lclock
    cp \low, r1
    lds \high, __motetrace_state + .Lclock + 1
    clr r1
    adc \high, r1
  .elseif .LFUNCTION
    lds \high, __motetrace_reading + 1
  .else
    motetrace_in \high, .LTCNT+1
  .endif
.endm

; With interrupts off. This changes Z.
.macro motetrace_wake_if_drowsy
  .if .LCRYSTAL
    lds r30, __motetrace_drowsy
    sbrc r30, 0
    call __motetrace_wake
  .endif
.endm

; Turns the UART's interrupt on or off. This may change `register`, and the flags.
.macro motetrace_uart_interrupt on, register
  .if (.LUCSRB < 0x40) && \on
    sbi .LUCSRB - 0x20, 5
  .elseif .LUCSRB < 0x40
    cbi .LUCSRB - 0x20, 5
  .else
    motetrace_in \register, .LUCSRB
    .if \on
    sbr \register, .LUDRIE
    .else
    cbr \register, .LUDRIE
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
