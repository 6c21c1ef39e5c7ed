//! Sends the trace in the application's own packets, for motes that have no cable.
//!
//! Build with `MOTETRACE_TRANSPORT=radio`. Each mote carries what [`next_packet`] gives it to a base
//! station. That hands it to [`relay`], and calls [`crate::transport::poll`] for its serial port,
//! which sends its own trace as well. While nobody takes packets, the ring keeps the latest records.
//!
//! In tests on the host no packet is ever due, and what is relayed joins `mock::wire`.
//!
//! ```
//! # fn has_route() -> bool { true }
//! # fn send_to_base_station(_: &[u8]) {}
//! let mut payload = [0; 80];
//! if has_route() && let Some(packet) = motetrace::radio::next_packet(&mut payload) {
//!     send_to_base_station(packet);
//! }
//! ```

use crate::mote;

/// The least room that a packet needs.
pub const MIN_PACKET: usize = 20;
/// The most that it takes.
pub const MAX_PACKET: usize = 120;

/// Writes a packet for the base station, if one is due.
///
/// Call it when there is a route and the application has nothing to send. It lets records gather,
/// and keeps to `MOTETRACE_BUDGET`. In a handler that has interrupted the drain it gives nothing.
#[inline]
pub fn next_packet<const N: usize>(payload: &mut [u8; N]) -> Option<&[u8]> {
    const { assert!(N >= MIN_PACKET, "a trace packet needs a payload of at least 20 bytes") };
    let length = mote::packet(payload);
    payload.get(..length).filter(|packet| !packet.is_empty())
}

/// Takes a turn from the budget, if one is due, to send again a packet that did not get through.
///
/// It does no harm if the packet did get through: the host removes duplicates.
#[inline]
pub fn may_resend() -> bool {
    mote::may_resend()
}

/// On a base station: queues another mote's packet for the serial port, or says that there is no
/// room for it now. Call it from the context that polls.
///
/// What is empty or longer than [`MAX_PACKET`] is no packet of ours, and is discarded.
#[inline]
#[must_use = "a packet that was not taken is lost, unless it is offered again"]
pub fn relay(packet: &[u8]) -> bool {
    mote::relay(packet)
}
