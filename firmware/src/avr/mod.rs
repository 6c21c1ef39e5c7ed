//! The real mote: a safe face on the routines in `asm/`, which C firmware shares.

mod site;
#[cfg(steering)]
pub mod steering;

use core::arch::asm;
use motetrace_protocol::record::{MAX_ARGUMENT_BYTES, TEXT};

/// Holds the assembly routines, and does nothing when it runs.
///
/// They cannot be in `global_asm!`, which LTO reads without knowing the chip's instructions.
#[inline(never)]
#[allow(named_asm_labels, reason = "this function is emitted once")]
fn routines() {
    // SAFETY: all of it goes into other sections.
    unsafe {
        asm!(
            include_str!(concat!(env!("OUT_DIR"), "/config.S")),
            include_str!("../../asm/settings.S"),
            include_str!("../../asm/macros.S"),
            include_str!("../../asm/state.S"),
            include_str!("../../asm/ring.S"),
            include_str!("../../asm/full.S"),
            include_str!("../../asm/start.S"),
            include_str!("../../asm/drain.S"),
            include_str!("../../asm/time.S"),
            include_str!("../../asm/compose.S"),
            include_str!("../../asm/entries.S"),
            include_str!("../../asm/header.S"),
            include_str!("../../asm/radio.S"),
            include_str!("../../asm/pack.S"),
            include_str!("../../asm/relay.S"),
            include_str!("../../asm/recorder.S"),
            include_str!("../../asm/seal.S"),
            include_str!("../../asm/commands.S"),
            include_str!("../../asm/steering.S"),
            include_str!("../../asm/shortcuts.S"),
            include_str!("../../asm/interrupts.S"),
            include_str!("../../asm/requests.S"),
            include_str!("../../asm/sleep.S"),
            include_str!("../../asm/table.S"),
        );
    }
}

// SAFETY: `asm/` defines these with the same types. Each safe one guards itself against interrupts,
// and against a call before the start.
unsafe extern "C" {
    static MOTETRACE_NODE_ID: u16;
    static __motetrace_reset_flags: u8;

    safe fn __motetrace_init();
    safe fn __motetrace_request(flags: u8);
    safe fn __motetrace_seize();
    safe fn __motetrace_trigger();
    #[cfg(not(polled))]
    safe fn __motetrace_flush();
    safe fn __motetrace_peek(flags: u8) -> i16;
    safe fn __motetrace_take();
    #[cfg(radio)]
    fn __motetrace_packet(payload: *mut u8, size: u8) -> u8;
    #[cfg(radio)]
    safe fn __motetrace_may_resend() -> u8;
    #[cfg(radio)]
    fn __motetrace_relay(packet: *const u8, length: u8) -> u8;
    /// With interrupts off.
    fn __motetrace_deepest_sleep() -> u8;
    fn __motetrace_record_bytes(bytes: *const u8, length: u8, kind: u8, channel: u8);
}

#[cfg(feature = "avr-device")]
mod peripherals {
    include!(concat!(env!("OUT_DIR"), "/peripherals.rs"));

    /// Starts tracing, and keeps the USART and the timer for it.
    ///
    /// Records leave once interrupts are enabled. Earlier trace points count as dropped.
    pub fn init(_usart: Usart, _timer: Timer) {
        super::start();
    }
}
#[cfg(feature = "avr-device")]
pub use peripherals::init;

#[inline]
pub fn start() {
    routines();
    __motetrace_init();
}

#[inline]
pub fn node_id() -> u16 {
    // SAFETY: nothing writes it. The volatile read keeps the compiler from folding it.
    unsafe { (&raw const MOTETRACE_NODE_ID).read_volatile() }
}

#[inline]
pub fn reset_flags() -> u8 {
    // SAFETY: it is one byte, which only the start writes.
    unsafe { (&raw const __motetrace_reset_flags).read_volatile() }
}

#[inline]
pub fn request(flags: u8) {
    __motetrace_request(flags);
}

#[inline]
pub fn seize() {
    __motetrace_seize();
}

#[inline]
pub fn trigger() {
    __motetrace_trigger();
}

#[cfg(not(polled))]
#[inline]
pub fn flush() {
    __motetrace_flush();
}

#[inline]
pub fn peek(flags: u8) -> Option<u8> {
    __motetrace_peek(flags).try_into().ok()
}

#[inline]
pub fn take() {
    __motetrace_take();
}

#[cfg(radio)]
#[inline]
pub fn packet(payload: &mut [u8]) -> usize {
    let size = payload.len().try_into().unwrap_or(u8::MAX);
    // SAFETY: it writes no more than `size` bytes.
    unsafe { __motetrace_packet(payload.as_mut_ptr(), size) }.into()
}

#[cfg(radio)]
#[inline]
pub fn may_resend() -> bool {
    __motetrace_may_resend() != 0
}

#[cfg(radio)]
#[inline]
pub fn relay(packet: &[u8]) -> bool {
    let length = packet.len().try_into().unwrap_or(u8::MAX);
    // SAFETY: it reads no more than `length` bytes.
    unsafe { __motetrace_relay(packet.as_ptr(), length) != 0 }
}

#[inline]
pub fn deepest_sleep() -> u8 {
    let sreg = lock();
    // SAFETY: interrupts are off.
    let answer = unsafe { __motetrace_deepest_sleep() };
    // SAFETY: this ends the section that began above.
    unsafe { unlock(sreg) };
    answer
}

#[inline]
pub fn record_text(text: &[u8]) {
    record_bytes(text, TEXT, 0);
}

/// Takes from 1 to 32 bytes of text, or to 31 of data.
pub fn record_bytes(bytes: &[u8], kind: u8, channel: u8) {
    if (1..=MAX_ARGUMENT_BYTES - usize::from(kind != TEXT)).contains(&bytes.len()) {
        // SAFETY: so many fit the room that the routine makes.
        unsafe { __motetrace_record_bytes(bytes.as_ptr(), bytes.len() as u8, kind, channel) };
    }
}

/// Turns interrupts off, and gives SREG as it was.
#[inline(always)]
pub fn lock() -> u8 {
    let sreg;
    // SAFETY: with interrupts off, less can happen. This is a barrier to the compiler.
    unsafe { asm!("in {}, 0x3f", "cli", out(reg) sreg, options(nostack, preserves_flags)) };
    sreg
}

/// # Safety
///
/// `sreg` must be from the latest `lock` that has not been undone.
#[inline(always)]
pub unsafe fn unlock(sreg: u8) {
    // SAFETY: this restores the I bit as it was.
    unsafe { asm!("out 0x3f, {}", in(reg) sreg, options(nostack)) };
}
