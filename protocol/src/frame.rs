//! The postcard messages. `postcard::from_bytes::<Frame>` reads each of them.

use postcard::fixint::le;
use serde::{Deserialize, Serialize};

/// One message on a link. Later versions add variants and never change these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Frame<'a> {
    /// Who the mote is.
    Hello(Hello),
    /// Where the mote stands, when it has no records to send.
    Pulse(Pulse),
    /// A run of records with no drop between them.
    #[serde(borrow)]
    Records(Records<'a>),
    /// A few records in exactly 20 bytes, for a radio.
    Short(Short),
    /// A request from the host.
    #[serde(borrow)]
    Command(Command<'a>),
    /// The mote's answer to a request.
    Ack(Ack),
    /// A message that a base station has received by radio. It may be late, or come twice.
    Relayed(&'a [u8]),
    /// A piece of a message that is too long for one packet.
    #[serde(borrow)]
    Part(Part<'a>),
}

/// What a host must know before it can decode a boot's records. Repeated about once a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    /// The wire format's version: [`crate::VERSION`].
    pub version: u8,
    /// The mote's node id.
    #[serde(with = "le")]
    pub node: u16,
    /// Counts the mote's boots from 1. Zero if it keeps no count.
    #[serde(with = "le")]
    pub boot: u16,
    /// The firmware's [`crate::Identity`].
    #[serde(with = "le")]
    pub identity: u32,
    /// What the timestamps count.
    pub clock: Clock,
    /// The chip's reset flags (`MCUSR`) at this boot. Zero if not reported.
    pub reset: u8,
}

/// A timestamp's tick lasts `2^shift / hz` seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    /// Whether `hz` is the CPU's clock, so that a tick is `2^shift` cycles.
    pub cpu: bool,
    /// The nominal frequency of the oscillator behind the timer.
    #[serde(with = "le")]
    pub hz: u32,
    /// The base-2 logarithm of the timer's prescaler.
    pub shift: u8,
}

/// A mote's time and totals. Unless it is relayed, the mote has sent all that it recorded before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pulse {
    /// The mote's node id.
    #[serde(with = "le")]
    pub node: u16,
    /// As in [`Hello::boot`].
    #[serde(with = "le")]
    pub boot: u16,
    /// The firmware's [`crate::Identity::stamp`].
    pub stamp: u8,
    /// The low 16 bits of the time.
    #[serde(with = "le")]
    pub ticks: u16,
    /// The time's next 32 bits: how often the timer has wrapped.
    #[serde(with = "le")]
    pub wraps: u32,
    /// Records put in frames since the boot, modulo 2^32.
    #[serde(with = "le")]
    pub sent: u32,
    /// Records dropped on the mote since the boot, modulo 2^32.
    #[serde(with = "le")]
    pub dropped: u32,
}

/// Records, and their place in the mote's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Records<'a> {
    /// The mote's node id.
    pub node: u16,
    /// As in [`Hello::boot`].
    pub boot: u16,
    /// The firmware's [`crate::Identity::stamp`].
    pub stamp: u8,
    /// How often the timer had wrapped at the first record.
    pub wraps: u32,
    /// Records put in frames before the first of these, modulo 2^32.
    pub sent: u32,
    /// Records dropped before the first of these, modulo 2^32.
    pub dropped: u32,
    /// One more than the ticks from the first record until the frame was made. [`Records::AGE_UNKNOWN`]
    /// and [`Records::AFTER_RESET`] state no age.
    pub age: u32,
    /// The records, as [`crate::record`] reads them.
    pub records: &'a [u8],
}

impl Records<'_> {
    /// The age of a frame that the mote's next boot has made, from what the reset left in its RAM.
    pub const AFTER_RESET: u32 = 0;
    /// That of a frame whose age does not fit.
    pub const AGE_UNKNOWN: u32 = u32::MAX;
}

/// [`Records`] with the low bits of each number. A host extends them from the frames around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Short {
    /// The mote's node id.
    #[serde(with = "le")]
    pub node: u16,
    /// The low byte of [`Records::boot`].
    pub boot: u8,
    /// The low half of [`Records::wraps`].
    #[serde(with = "le")]
    pub wraps: u16,
    /// The low half of [`Records::sent`].
    #[serde(with = "le")]
    pub sent: u16,
    /// The low half of [`Records::dropped`].
    #[serde(with = "le")]
    pub dropped: u16,
    /// The records, filled up with [`crate::record::PADDING`].
    pub records: [u8; 10],
}

/// The pieces of a message, joined in the order of their indices, are that message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part<'a> {
    /// The mote's node id.
    #[serde(with = "le")]
    pub node: u16,
    /// The low byte of [`Records::boot`].
    pub boot: u8,
    /// The whole message's [`crate::uart::checksum`], which tells its pieces from those of others.
    #[serde(with = "le")]
    pub message: u16,
    /// Counts the pieces from 0. The last has [`Part::LAST`] added.
    pub index: u8,
    /// The piece.
    pub bytes: &'a [u8],
}

impl Part<'_> {
    /// Marks the index of a message's last piece.
    pub const LAST: u8 = 0x80;
}

/// Asks one boot of one mote to run an action, once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command<'a> {
    /// The mote that is meant.
    #[serde(with = "le")]
    pub node: u16,
    /// The boot that is meant, so that a retry cannot reach the next one.
    #[serde(with = "le")]
    pub boot: u16,
    /// The [`crate::Identity`] of the firmware that is meant.
    #[serde(with = "le")]
    pub identity: u32,
    /// Differs from the last command's, and from 0. A retry repeats it.
    #[serde(with = "le")]
    pub sequence: u32,
    /// The [`crate::control::Control::address`] of the safe point at which the action runs.
    #[serde(with = "le")]
    pub safe_point: u16,
    /// For each step, a control's id and its values.
    pub steps: &'a [u8],
}

impl Command<'_> {
    /// Lets the action run at whichever safe point comes next.
    pub const ANY_SAFE_POINT: u16 = 0;
}

/// Answers a [`Command`] and each retry of it, and says when its action has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ack {
    /// The mote's node id.
    #[serde(with = "le")]
    pub node: u16,
    /// As in [`Hello::boot`].
    #[serde(with = "le")]
    pub boot: u16,
    /// The command's sequence number.
    #[serde(with = "le")]
    pub sequence: u32,
    /// [`Ack::WAITING`] or [`Ack::DONE`]. Any other value is a refusal.
    pub status: u8,
}

impl Ack {
    /// The action waits for its safe point, or is running.
    pub const WAITING: u8 = 1;
    /// All of its steps have run.
    pub const DONE: u8 = 2;
}
