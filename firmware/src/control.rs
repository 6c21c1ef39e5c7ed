//! Starting, flushing and sleeping.

use crate::mote;

/// The CPU's clock, as the board's data has it.
pub const CLOCK_HZ: u32 = crate::config::CLOCK_HZ;

/// Starts tracing without taking avr-device's values for the USART and the timer.
///
/// Records leave once interrupts are enabled. A second call does nothing.
///
/// # Safety
///
/// From now on nothing else may use the USART's transmitter, unless `MOTETRACE_TRANSPORT` is
/// `polled` or `radio`, or the timer, unless `MOTETRACE_CLOCK` is `shared`. With
/// `MOTETRACE_STEERING=on` the receiver goes with the transmitter.
#[inline]
pub unsafe fn init_unchecked() {
    mote::start();
}

/// Waits until all that was traced before the call has left the UART.
///
/// Call it before a reset. It works with interrupts on or off. In an interrupt handler that has
/// interrupted the drain, or before `init`, it does nothing. With a polled transport,
/// [`crate::transport::flush`] takes its place.
#[cfg(not(polled))]
#[inline]
pub fn flush() {
    mote::flush();
}

/// Runs the drain, for firmware that is built with `MOTETRACE_COMPARE=none`.
///
/// Call it about each 10 ms, and at least twice in each wrap of the timer. Any context will do.
#[inline]
pub fn service() {
    mote::request(0);
}

/// Has the flight recorder send what it holds. It returns at once, and is safe in an interrupt.
///
/// Unless `MOTETRACE_MODE` is `recorder`, all is being sent anyway; over a radio, what waits is then
/// safe from being overwritten.
#[inline]
pub fn trigger() {
    mote::trigger();
}

/// This mote's node id: `MOTETRACE_NODE`, unless `motetrace flash` or the simulator has patched it.
#[inline]
pub fn node_id() -> u16 {
    mote::node_id()
}

/// The reset flags (`MCUSR`) as `init` found them. It clears them, so that each boot has its own.
#[inline]
pub fn reset_flags() -> u8 {
    mote::reset_flags()
}

/// How deeply the chip may sleep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sleep {
    /// Enable interrupts and ask again: within two bytes' time, power-save will be safe.
    NotYet,
    /// The UART or the timer needs the CPU's clock.
    Idle,
    /// Only with `MOTETRACE_CLOCK=crystal`.
    PowerSave,
}

/// The deepest sleep that costs the trace nothing.
///
/// Ask before each sleep, with interrupts off, and enable them only in the instruction before
/// `sleep`. The call also tells the library that the timer may read stale afterwards.
#[inline]
pub fn deepest_sleep() -> Sleep {
    match mote::deepest_sleep() {
        0 => Sleep::NotYet,
        1 => Sleep::Idle,
        _ => Sleep::PowerSave,
    }
}
