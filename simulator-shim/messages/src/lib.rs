//! The messages between the host and `motetrace-sim`. Internal to motetrace: this API may change in
//! any release.
//!
//! The host writes a greeting and one [`Plan`] to the simulator's standard input. The simulator
//! writes a greeting and then [`Report`]s, in the order of simulated time, to its standard output.
//! If the plan says so, it waits after each [`Report::Progress`] for a [`Reply`].
//! Each message is a 32-bit length and that many bytes of postcard.
#![forbid(unsafe_code)]

mod air;
mod input;
pub mod probes;

pub use air::{Link, Quality, Topology};
pub use input::Input;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::{self, Read, Write};
use std::ops::Range;

/// Changes with any change to the messages: the two programs must agree exactly.
pub const VERSION: u8 = 7;

const MAGIC: &[u8; 13] = b"motetrace-sim";
const MAX_MESSAGE_BYTES: u32 = 1 << 30;

/// What to simulate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// Decides all that is random: what RAM holds at power-up, the noise and the faults.
    pub seed: u64,
    /// Without one, the run lasts until the host stops reading.
    pub duration_ns: Option<u64>,
    /// Reports refer to these by position.
    pub motes: Vec<Mote>,
    /// Whose radios hear each other.
    pub topology: Topology,
    /// Whether the host answers each [`Report::Progress`].
    pub awaits_replies: bool,
}

/// What the host sends to the motes from the time of a [`Report::Progress`] on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reply(pub Vec<Transmission>);

/// Bytes for a mote's USART. They follow any that are still on its line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transmission {
    /// The mote's place in the plan.
    pub mote: u32,
    /// The host's rate.
    pub baud: u32,
    /// The line's noise hits them too.
    pub bytes: Vec<u8>,
}

/// One mote of a plan.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mote {
    /// The chip, as avr-gcc spells it.
    pub mcu: String,
    /// The CPU's clock.
    pub clock_hz: u32,
    /// The USART that reaches the host.
    pub uart: u8,
    /// The flash, from address 0.
    pub flash: Vec<u8>,
    /// The EEPROM, from address 0. The rest is erased.
    pub eeprom: Vec<u8>,
    /// The chance that a byte on the line is changed, lost, or followed by a stray one.
    pub noise: f64,
    /// The latency timer of a USB adapter on the line, or 0 for none.
    pub latency_ns: u64,
    /// How wrong its clocks are.
    pub drift: Drift,
    /// When it is switched on. Its cycles count from the start of the run all the same.
    pub start_ns: u64,
    /// When the power fails for good.
    pub death_ns: Option<u64>,
    /// When the power fails and at once returns.
    pub power_cuts_ns: Vec<u64>,
    /// Whether it has a CC2420, wired as on a MicaZ.
    pub has_radio: bool,
    /// When that neither hears nor is heard.
    pub cut_off_ns: Vec<Range<u64>>,
    /// What the world does to it, and when.
    pub inputs: Vec<(u64, Input)>,
    /// What to measure. Nothing here is visible to the firmware, except the interrupt.
    pub instruments: Instruments,
}

/// By how many parts per million a mote's clocks run fast.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Drift {
    /// The CPU's clock.
    pub cpu_ppm: f64,
    /// The watch crystal.
    pub crystal_ppm: f64,
    /// The seed moves each of the two by up to this much, either way.
    pub spread_ppm: f64,
}

/// The simulator's own view of a mote, against which tests and benchmarks check the firmware's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Instruments {
    /// Each instruction at one of these byte addresses is a [`Report::Hit`].
    pub hit_addresses: Vec<u32>,
    /// Each write to this unused I/O register is a [`Report::Mark`]. With one, the run also ends
    /// with [`Report::Totals`].
    pub mark_register: Option<u16>,
    /// An interrupt to force.
    pub interrupt: Option<ForcedInterrupt>,
    /// Each pass of one of these is a [`Report::Probe`].
    pub probes: probes::Probes,
}

/// Enters a vector once, at a chosen instruction.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ForcedInterrupt {
    /// The vector's number.
    pub vector: u8,
    /// The value of [`Counters::interruptible`] at which it comes.
    pub at: u64,
}

/// What a mote's CPU has done since the run began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    /// All cycles.
    pub cycles: u64,
    /// Those in interrupt handlers, with their entry.
    pub handler_cycles: u64,
    /// Those asleep in idle mode.
    pub idle_cycles: u64,
    /// Those asleep in any deeper mode.
    pub deep_sleep_cycles: u64,
    /// Instructions after which an interrupt could have come.
    pub interruptible: u64,
    /// The longest stretch with interrupts off that ended since the last mark.
    pub longest_interrupts_off: u64,
    /// The longest stretch in handlers, with no instruction of the main program in it, that ended
    /// since the last mark.
    pub longest_in_handlers: u64,
    /// The most bytes that the stack has held since the last mark.
    pub deepest_stack: u16,
}

/// What happened in the simulation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields are named alike throughout")]
pub enum Report {
    /// Bytes have crossed a mote's line, the last of them at this time.
    Bytes { mote: u32, time_ns: u64, bytes: Vec<u8> },
    /// All before this time has been reported.
    Progress { time_ns: u64 },
    /// See [`Instruments::hit_addresses`]. The time is the true one, whatever the drift.
    Hit { mote: u32, cycle: u64, time_ns: u64 },
    /// See [`Instruments::probes`]. Those of one mote are in order, but a write can come late.
    Probe { mote: u32, time_ns: u64, cycle: u64, point: u32, bytes: Vec<u8> },
    /// See [`Instruments::mark_register`].
    Mark { mote: u32, value: u8, counters: Counters },
    /// A mote's counters at the end of the run. See [`Instruments::mark_register`].
    Totals { mote: u32, counters: Counters },
    /// A mote has left its flash or its RAM, and runs no more until a power cut.
    Crashed { mote: u32, time_ns: u64, address: u32 },
    /// The plan's duration is over.
    Finished { time_ns: u64 },
    /// The plan cannot be run.
    Refused { reason: String },
}

/// Why no message could be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("motetrace and motetrace-sim are from different releases; install both from one")]
    Mismatch,
    #[error("a message is damaged")]
    Damaged,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Opens a conversation.
pub fn greet(output: &mut impl Write) -> io::Result<()> {
    output.write_all(MAGIC)?;
    output.write_all(&[VERSION])?;
    output.flush()
}

/// Checks that the other program speaks the same version.
pub fn expect_greeting(input: &mut impl Read) -> Result<(), Error> {
    let mut greeting = [0; MAGIC.len() + 1];
    input.read_exact(&mut greeting)?;
    if greeting.split_last() == Some((&VERSION, MAGIC)) { Ok(()) } else { Err(Error::Mismatch) }
}

/// Writes one message.
pub fn write(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let length = u32::try_from(bytes.len()).map_err(io::Error::other)?;
    output.write_all(&length.to_le_bytes())?;
    output.write_all(&bytes)
}

/// Reads one message.
pub fn read<T: DeserializeOwned>(input: &mut impl Read) -> Result<T, Error> {
    let mut length = [0; 4];
    input.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    if length > MAX_MESSAGE_BYTES {
        return Err(Error::Damaged);
    }
    let mut bytes = vec![0; length as usize];
    input.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(|_| Error::Damaged)
}
