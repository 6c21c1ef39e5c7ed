//! The instructions and table entries of controls. `asm/steering.S` explains the entries.

// SAFETY: `asm/` defines these with the same types, and guards them against interrupts. `obey` only
// compares the address, and touches only what the macros have registered.
unsafe extern "C" {
    static __motetrace_action_waits: u8;

    safe fn __motetrace_receive(byte: u8);
    safe fn __motetrace_obey(safe_point: u16);
}

#[inline]
pub fn receive(byte: u8) {
    __motetrace_receive(byte);
}

/// Whether an action waits for any safe point.
#[inline(always)]
pub fn action_waits() -> bool {
    // SAFETY: it is one byte, which is always valid.
    unsafe { (&raw const __motetrace_action_waits).read_volatile() != 0 }
}

/// Runs that action, if it is for the safe point with this address.
#[inline(always)]
pub fn obey(safe_point: u16) {
    __motetrace_obey(safe_point);
}

/// `entry` is assembly that describes the control, and emits no instruction.
#[doc(hidden)]
#[macro_export]
#[allow_internal_unstable(asm_experimental_arch)]
macro_rules! __control {
    (target: $target:path, entry: $entry:literal) => {
        // SAFETY: the target is a `Variable`, which may hold any bits, or a safe function that takes
        // any. The entry has its size.
        unsafe { ::core::arch::asm!($entry, target = sym $target, options(nostack, preserves_flags)) }
    };
    (group: $symbol:literal, entry: $entry:literal) => {{
        let off: u8;
        // SAFETY: this reads the byte that the entry defines.
        unsafe {
            ::core::arch::asm!(
                $entry,
                ::core::concat!("lds {off}, ", $symbol),
                off = out(reg) off,
                options(nostack, preserves_flags),
            )
        };
        off == 0
    }};
    (safe_point: $symbol:literal, entry: $entry:literal) => {
        if $crate::__private::action_waits() {
            let address: u16;
            // SAFETY: this only loads a constant.
            unsafe {
                ::core::arch::asm!(
                    $entry,
                    ::core::concat!("ldi r24, lo8(", $symbol, ")"),
                    ::core::concat!("ldi r25, hi8(", $symbol, ")"),
                    out("r25r24") address,
                    options(nostack, preserves_flags),
                )
            };
            $crate::__private::obey(address);
        }
    };
}
