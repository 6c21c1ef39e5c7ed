//! A trace point's instructions and table entries. `asm/table.S` explains the sections, and
//! `asm/ring.S` the registers.

/// The compiler may copy a trace point, so `.ifndef` describes it only once. The relocations make
/// the linker keep all of its sections or none.
#[doc(hidden)]
#[macro_export]
#[allow_internal_unstable(asm_experimental_arch)]
macro_rules! __site {
    (
        long: $long:expr, size: $size:literal, phase: $phase:literal, level: $level:literal,
        line: $line:literal, bytes: $bytes:ident,
        avr: {
            symbol: $symbol:literal, hash: $hash:expr, text: $text:literal, inline: $inline:expr,
            $($operands:tt)*
        },
        mock: $mock:tt
    ) => {
        // SAFETY: either form changes only the registers that are named, and the ring.
        unsafe {
            ::core::arch::asm!(
                ::core::concat!(".ifndef ", $symbol),
                ".if {long}",
                ".pushsection .trampolines.motetrace,\"a\",@progbits",
                "7: .byte {size}, {hash} & 255, {hash} >> 8",
                ".section motetrace_long,\"\",@progbits",
                ".else",
                ".pushsection .trampolines,\"a\",@progbits",
                "7: .byte {size}, {hash} & 255, {hash} >> 8",
                ".section motetrace_short,\"\",@progbits",
                ".reloc ., R_AVR_NONE, __motetrace_check_short_ids",
                ".endif",
                ::core::concat!(".set ", $symbol, ", ."),
                ".reloc ., R_AVR_NONE, 7b",
                ".reloc ., R_AVR_NONE, 8f",
                ".byte call_motetrace_init_or_no_trace_point_can_work",
                ".section .motetrace,\"\",@progbits",
                ::core::concat!("8: .short 0x0101, 9f - 8b - 4, ", $symbol, " + {long} * 0xF000"),
                ::core::concat!(".byte {size}, {hash} & 255, {hash} >> 8, ", $phase, ", ", $level),
                ::core::concat!(".long ", $line),
                ::core::concat!(".asciz ", $text),
                "9: .popsection",
                ".endif",
                ::core::concat!("ldi r26, lo8(", $symbol, ")"),
                ".if {long}",
                ::core::concat!("ldi r27, hi8(", $symbol, " + 0xF000)"),
                ".endif",
                ".if {inline}",
                "in r0, 0x3f",
                "cli",
                "lds r30, __motetrace_head",
                "lds r31, __motetrace_limit",
                "sub r31, r30",
                "cpi r31, 3 + {long} + {size}",
                "brsh 2f",
                "call __motetrace_drop",
                "rjmp 3f",
                "2: ldi r31, hi8(__motetrace_ring)",
                "cpi r30, lo8(__motetrace_ring)",
                "adc r31, r1",
                ".if {long}",
                "st Z+, r27",
                ".endif",
                "st Z+, r26",
                ".irp address, {timer}, {timer}+1",
                ".if {timer} < 0x60",
                "in r26, \\address - 0x20",
                ".else",
                "lds r26, \\address",
                ".endif",
                "st Z+, r26",
                ".endr",
                ".irp register, 18,19,20,21,22,23,24,25",
                ".if \\register + {size} > 25",
                "st Z+, r\\register",
                ".endif",
                ".endr",
                "sts __motetrace_head, r30",
                "out 0x3f, r0",
                "3:",
                ".else",
                "call __motetrace_record_{long}_{size}",
                ".endif",
                inline = const $inline as u8,
                timer = const $crate::__private::TIMER_COUNT,
                long = const $long as u8,
                size = const $size,
                hash = const $hash,
                $($operands)*
                out("X") _,
                out("Z") _,
                options(preserves_flags),
            )
        }
    };
}

/// An enum's table entry. It is emitted where the enum is traced, so an unused one leaves none.
#[doc(hidden)]
#[macro_export]
#[allow_internal_unstable(asm_experimental_arch)]
macro_rules! __describe_enum {
    (key: $key:expr, text: $text:literal, $($operands:tt)*) => {
        // SAFETY: this emits no instruction.
        unsafe {
            ::core::arch::asm!(
                ".ifndef .Lmotetrace_enum_{key}",
                ".pushsection .motetrace,\"\",@progbits",
                ".set .Lmotetrace_enum_{key}, .",
                "8: .short 0x0201, 9f - 8b - 4",
                ".long {key}",
                $text,
                "9: .popsection",
                ".endif",
                key = const $key,
                $($operands)*
                options(nomem, nostack, preserves_flags),
            )
        }
    };
}
