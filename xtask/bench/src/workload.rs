//! Firmware that emits one of three records at a steady rate, by motetrace or a peer, and its runs.

use crate::report::OURS_IN_C;
use motetrace_events::Kind;
use motetrace_lab::{Firmware, Recording, Trace, simulate};
use motetrace_sim_messages::Counters;
use std::sync::Arc;
use std::time::Duration;
use xtask::{Result, avr, c};

pub const CASES: [&str; 3] = ["none", "u16", "three"];
const IN_C: &str = "xtask/bench/c/workload.c";

// The marks that the firmware makes.
const BEFORE: u8 = 1;
const AFTER: u8 = 2;
const OVERFLOW: u8 = 3;

/// The firmware paces itself in ticks of 8 cycles.
pub const TICKS_A_SECOND: f64 = 7_372_800.0 / 8.0;
const TICKS_A_BYTE: f64 = TICKS_A_SECOND / 5760.0;
/// How much of the link a busy mote uses.
const LOAD: f64 = 0.9;
/// A period that leaves any subject's link idle between records.
pub const QUIET: u16 = 50_021;

pub type Setting = (&'static str, &'static str);

pub fn build(subject: &str, setting: Option<Setting>) -> Result<Arc<Firmware>> {
    if subject == OURS_IN_C {
        return build_c(setting.into_iter().fold(c::Build::new(IN_C), |b, s| b.with(s.0, s.1)));
    }
    let build = avr::Build::new("xtask/bench/firmware", &format!("with_{subject}"));
    Firmware::build(&setting.into_iter().fold(build, |b, s| b.with(s.0, s.1)))
}

fn build_c(build: c::Build) -> Result<Arc<Firmware>> {
    Firmware::build_c(&build).map(Arc::new)
}

/// The workload of a subject's language, with no tracing.
pub fn baseline(subject: &str) -> Result<Arc<Firmware>> {
    match subject {
        OURS_IN_C => build_c(c::Build::new(IN_C).flag("-DUNTRACED").without_library()),
        _ => build("nothing", None),
    }
}

/// Batching makes a record's size depend on the rate, so the rate is raised until it settles.
pub fn busy_period(firmware: &Arc<Firmware>, function: u16) -> Result<u16> {
    let mut period = QUIET / 4;
    loop {
        let bytes = Run::new(firmware, function, period, 1.0)?.wire_bytes();
        let busy = (bytes * TICKS_A_BYTE / LOAD) as u16;
        if busy.saturating_add(busy / 20) > period {
            return Ok(busy);
        }
        period = busy;
    }
}

/// Calls of one function at a steady rate.
pub struct Run {
    firmware: Arc<Firmware>,
    pub recording: Recording,
    pub count: f64,
}

impl Run {
    /// No record may be lost.
    pub fn new(firmware: &Arc<Firmware>, function: u16, period: u16, seconds: f64) -> Result<Self> {
        let run = Self::lossy(firmware, function, period, seconds)?;
        if !run.is_whole() {
            let name = firmware.path.display();
            return Err(format!("{name} cannot keep up with a record each {period} ticks").into());
        }
        Ok(run)
    }

    pub fn lossy(
        firmware: &Arc<Firmware>,
        function: u16,
        period: u16,
        seconds: f64,
    ) -> Result<Self> {
        let count = (seconds * TICKS_A_SECOND / f64::from(period)) as u16;
        let mut mote = firmware.mote(1)?;
        mote.eeprom = [function, count, period].into_iter().flat_map(u16::to_le_bytes).collect();
        let recording = simulate(vec![mote], Duration::from_secs_f64(seconds + 0.08))?.remove(0);
        Ok(Self { firmware: firmware.clone(), recording, count: count.into() })
    }

    /// Whether each call was made in time, and its record has arrived.
    pub fn is_whole(&self) -> bool {
        let Self { firmware, recording, count } = self;
        let decoded = || Trace::decode(firmware, &recording.arrivals).events().count();
        recording.marked(AFTER).count() as f64 == *count
            && recording.marked(OVERFLOW).next().is_none()
            && (firmware.image.table.is_none() || decoded() == recording.emitted.len())
    }

    /// Calls a second, as they were made. A CPU with no time to spare makes them late.
    pub fn rate(&self) -> f64 {
        let mut cycles = self.recording.marked(BEFORE).map(|counters| counters.cycles);
        let first = cycles.next().unwrap_or(0);
        let taken = self.firmware.time_at(cycles.last().unwrap_or(first) - first);
        (self.count - 1.0) / taken.as_secs_f64()
    }

    /// The mean between the marks, without the interrupts that fell there.
    pub fn call_cycles(&self) -> f64 {
        let sum =
            |mark| self.recording.marked(mark).map(|c| c.cycles - c.handler_cycles).sum::<u64>();
        (sum(AFTER) - sum(BEFORE)) as f64 / self.count
    }

    pub fn handler_cycles(&self) -> f64 {
        let mut cycles = self.recording.marked(BEFORE).map(|counters| counters.handler_cycles);
        let first = cycles.next().unwrap_or(0);
        (cycles.last().unwrap_or(first) - first) as f64 / (self.count - 1.0)
    }

    /// The first mark's counters tell of the start-up.
    pub fn longest(&self, stretch: impl Fn(&Counters) -> u64) -> f64 {
        self.recording.marks.iter().skip(1).map(|mark| stretch(&mark.1)).max().unwrap_or(0) as f64
    }

    pub fn stack_bytes(&self) -> f64 {
        self.recording.marks.iter().skip(1).map(|m| m.1.deepest_stack).max().unwrap_or(0).into()
    }

    pub fn wire_bytes(&self) -> f64 {
        self.recording.wire().len() as f64 / self.count
    }

    /// The longest that a record took from its trace point to the host's view.
    pub fn latency_ms(&self) -> f64 {
        let trace = Trace::decode(&self.firmware, &self.recording.arrivals);
        let shown = trace.items.iter().zip(trace.shown_at);
        let shown = shown.filter(|(item, _)| matches!(item.kind, Kind::Event(_)));
        let delays = (shown.zip(&self.recording.emitted))
            .map(|((_, shown), &cycle)| shown - self.firmware.time_at(cycle));
        delays.max().unwrap_or(Duration::MAX).as_secs_f64() * 1e3
    }
}
