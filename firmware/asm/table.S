; The library's part of the table. `src/avr/site.rs` has each trace point's.
;
; An id is an offset in a section that is not loaded, to which each trace point adds one byte. In
; the same order, each adds three bytes to a section in flash. The stock linker script keeps these
; two `.trampolines` sections in one piece each, right after the vectors, where `lpm` reaches.
; The empty entries here tell the drain where an id's three bytes are.

.macro motetrace_anchor class, flash
    .pushsection motetrace_\class,"",@progbits
    .global __motetrace_\class\()_id
__motetrace_\class\()_id:
    .reloc ., R_AVR_NONE, .Lmotetrace_build
    .section \flash,"a",@progbits
    .global __motetrace_\class\()_flash
__motetrace_\class\()_flash:
    .popsection
.endm

motetrace_anchor short, .trampolines
motetrace_anchor long, .trampolines.motetrace

    .pushsection .motetrace,"",@progbits
.Lmotetrace_build:
    .byte .LTABLE_VERSION, .LBUILD_ENTRY
    .short 9f - 8f
8:  .long .LCLOCK_HZ, .LBAUD
    .byte .LUART
    motetrace_board_and_mcu
9:
    .popsection

; Z = the address of the three bytes of the id whose offset is in Z. This changes r25:r24.
.macro motetrace_entry_of class
motetrace_\class\()_entry:
    subi r30, lo8(__motetrace_\class\()_id)
    sbci r31, hi8(__motetrace_\class\()_id)
    rcall motetrace_triple
    subi r30, lo8(-(__motetrace_\class\()_flash))
    sbci r31, hi8(-(__motetrace_\class\()_flash))
    ret
.endm

    .pushsection .text.__motetrace_drain,"ax",@progbits
motetrace_entry_of short
motetrace_entry_of long

motetrace_triple:
    movw r24, r30
    add r30, r24
    adc r31, r25
    add r30, r24
    adc r31, r25
    ret

; r21..r18 = the firmware's identity: the CRC-32 of all entries, which takes 35 microseconds for
; each. On most chips the watchdog runs on after its reset, at 16 ms, until the application can turn
; it off. This changes r22 to r27, and Z.
motetrace_identity:
    motetrace_point r18, r19, 0xFFFF
    movw r20, r18
    .irp class, short, long
    motetrace_point r30, r31, 0
    rcall motetrace_\class\()_entry
    ; The section starts at 0, unless it is empty.
    motetrace_point r26, r27, __stop_motetrace_\class
    subi r26, lo8(__start_motetrace_\class)
    sbci r27, hi8(__start_motetrace_\class)
    rcall motetrace_hash_entries
    .endr
  .if .LSUM_CODE
    ; The table does not tell defmt's messages or the functions apart, but the code does.
    .global __motetrace_sums_code
__motetrace_sums_code:
    push r16
    push r17
    motetrace_point r26, r27, _etext
    ldi r24, hh8(_etext)
    tst r24
    breq 2f
    motetrace_point r26, r27, 0xFFFF
2:  motetrace_point r30, r31, 0
    movw r22, r30
    movw r16, r30
3:  wdr
    lpm r24, Z+
    add r16, r24
    adc r17, r1
    add r22, r16
    adc r23, r17
    sbiw r26, 1
    brne 3b
    .irp register, 16,17,22,23
    mov r24, r\register
    rcall motetrace_hash_byte
    .endr
    pop r17
    pop r16
  .endif
    .irp register, 18,19,20,21
    com r\register
    .endr
    ret

; Adds X entries from Z on to the CRC.
motetrace_hash_entries:
    sbiw r26, 1
    brlo 6f
    ldi r22, 3
2:  lpm r24, Z+
    rcall motetrace_hash_byte
    dec r22
    brne 2b
    rjmp motetrace_hash_entries
6:  ret

; Adds r24 to the CRC. This changes r25:r24.
motetrace_hash_byte:
    wdr
    eor r18, r24
    ldi r25, 8
3:  lsr r21
    ror r20
    ror r19
    ror r18
    brcc 4f
    ldi r24, 0x20
    eor r18, r24
    ldi r24, 0x83
    eor r19, r24
    ldi r24, 0xB8
    eor r20, r24
    ldi r24, 0xED
    eor r21, r24
4:  dec r25
    brne 3b
    ret
    .popsection

; Each trace point refers to this, so that the linker says what is wrong if `init` is missing.
    .global call_motetrace_init_or_no_trace_point_can_work
    .set call_motetrace_init_or_no_trace_point_can_work, 0

; The linker cannot count, but it refuses an `ldi` of more than 255, and names the label before it.
; Only trace points with one-byte ids keep this section, which is not loaded.
    .pushsection .motetrace.check,"",@progbits
    .global __motetrace_check_short_ids
__motetrace_check_short_ids:
    nop
"motetrace: more than 240 trace points have one-byte ids. Build with MOTETRACE_IDS=long, and give up to 240 of them `id = short`":
    ldi r24, __stop_motetrace_short + 255 - .LSHORT_IDS
    .popsection
