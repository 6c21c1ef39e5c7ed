//! What a record costs on a simulated MicaZ, with motetrace and with each of its peers.

use crate::footprint;
use crate::report::{Limit, OURS, OURS_IN_C, RATE, Row};
use motetrace_events::Kind;
use motetrace_lab::{Firmware, Recording, Trace, simulate};
use motetrace_sim_messages::Counters;
use std::sync::Arc;
use std::time::Duration;
use xtask::{Result, avr, c};

pub const CASES: [&str; 3] = ["none", "u16", "three"];
const SUBJECTS: [&str; 6] = [OURS, OURS_IN_C, "defmt", "postcard", "ufmt", "printf"];
const IN_C: &str = "xtask/bench/c/workload.c";

pub const LIMITS: &[Limit] = &[
    ("call_cycles", "none", 35.0),
    ("call_cycles", "u16", 40.0),
    ("call_cycles", "three", 50.0),
    ("inline_cycles", "none", 25.0),
    ("inline_cycles", "u16", 29.0),
    ("inline_cycles", "three", 39.0),
    ("long_id_call_cycles", "none", 39.0),
    ("long_id_call_cycles", "u16", 44.0),
    ("long_id_call_cycles", "three", 54.0),
    ("total_cycles", "none", 250.0),
    ("total_cycles", "u16", 375.0),
    ("total_cycles", "three", 700.0),
    ("interrupts_off_cycles", "none", 50.0),
    ("interrupts_off_cycles", "u16", 50.0),
    ("interrupts_off_cycles", "three", 50.0),
    ("interrupts_off_cycles", "overload", 50.0),
    (RATE, "57600 baud", 1650.0),
    (RATE, "921600 baud", 18000.0),
    ("wire_bytes", "none", 3.5),
    ("wire_bytes", "u16", 5.8),
    ("wire_bytes", "three", 11.5),
    ("site_flash_bytes", "none", 10.0),
    ("site_flash_bytes", "u16", 10.0),
    ("site_flash_bytes", "three", 10.0),
    ("flash_bytes", "library", 3072.0),
    ("ram_bytes", "library", 400.0),
    ("latency_ms", "lone", 20.0),
];

// The marks that the firmware makes.
const BEFORE: u8 = 1;
const AFTER: u8 = 2;
const OVERFLOW: u8 = 3;

/// The firmware paces itself in ticks of 8 cycles.
const TICKS_A_SECOND: f64 = 7_372_800.0 / 8.0;
const TICKS_A_BYTE: f64 = TICKS_A_SECOND / 5760.0;
/// How much of the link a busy mote uses.
const LOAD: f64 = 0.9;
/// A period that leaves any subject's link idle between records.
const QUIET: u16 = 50_021;

/// Other settings under which our calls are measured.
const VARIANTS: [(&str, Setting); 3] = [
    ("inline_cycles", ("FORM", "inline")),
    ("long_id_call_cycles", ("IDS", "long")),
    ("crystal_call_cycles", ("CLOCK", "crystal")),
];

type Setting = (&'static str, &'static str);

fn build(subject: &str, setting: Option<Setting>) -> Result<Arc<Firmware>> {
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
fn baseline(subject: &str) -> Result<Arc<Firmware>> {
    match subject {
        OURS_IN_C => build_c(c::Build::new(IN_C).flag("-DUNTRACED").without_library()),
        _ => build("nothing", None),
    }
}

pub fn measure() -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for subject in SUBJECTS {
        eprintln!("measuring {subject}");
        let mut add = |metric, case, value| rows.push(Row { subject, metric, case, value });
        let bare = baseline(subject)?;
        let bare_stack = Run::new(&bare, 0, QUIET, 0.1)?.stack_bytes();
        let bare = footprint::measure(&bare)?;
        let firmware = build(subject, None)?;
        let is_ours = [OURS, OURS_IN_C].contains(&subject);
        let footprint = footprint::measure(&firmware)?;
        let mut stack = bare_stack;
        for (index, case) in (0..).zip(CASES) {
            let busy = busy_run(&firmware, 2 * index)?;
            let call = busy.call_cycles() - loading_cycles(&firmware, index)?;
            add("call_cycles", case, call);
            for (metric, setting) in VARIANTS.into_iter().filter(|_| is_ours) {
                let variant = build(subject, Some(setting))?;
                let call = Run::new(&variant, 2 * index, QUIET, 1.0)?.call_cycles();
                add(metric, case, call - loading_cycles(&variant, index)?);
            }
            add("total_cycles", case, call + busy.handler_cycles());
            add("interrupts_off_cycles", case, busy.longest(|c| c.longest_interrupts_off));
            add("handler_pause_cycles", case, busy.longest(|c| c.longest_in_handlers));
            add("wire_bytes", case, busy.wire_bytes());
            add("site_flash_bytes", case, footprint.sites[usize::from(index)]);
            stack = stack.max(busy.stack_bytes());
        }
        add("flash_bytes", "library", footprint.flash - bare.flash);
        add("ram_bytes", "library", footprint.ram - bare.ram);
        add("stack_bytes", "library", stack - bare_stack);
        if is_ours {
            add("latency_ms", "lone", Run::new(&firmware, 4, QUIET, 20.0)?.latency_ms());
            add("interrupts_off_cycles", "overload", overloaded(&firmware)?);
            add(RATE, "57600 baud", highest_rate(&firmware, 57_600.0, 10.0)?);
            let fastest = build(subject, Some(("BAUD", "921600")))?;
            add(RATE, "921600 baud", highest_rate(&fastest, 921_600.0, 2.0)?);
        }
    }
    rows.extend(crate::power::measure()?);
    Ok(rows)
}

fn loading_cycles(firmware: &Arc<Firmware>, case: u16) -> Result<f64> {
    Ok(Run::new(firmware, 2 * case + 1, QUIET, 0.2)?.call_cycles())
}

/// Batching makes a record's size depend on the rate, so the rate is raised until it settles.
fn busy_run(firmware: &Arc<Firmware>, function: u16) -> Result<Run> {
    let mut period = QUIET / 4;
    loop {
        let bytes = Run::new(firmware, function, period, 1.0)?.wire_bytes();
        let busy = (bytes * TICKS_A_BYTE / LOAD) as u16;
        if busy.saturating_add(busy / 20) > period {
            return Run::new(firmware, function, busy, 10.0);
        }
        period = busy;
    }
}

/// The longest with interrupts off while the ring overflows again and again.
fn overloaded(firmware: &Arc<Firmware>) -> Result<f64> {
    let run = Run::lossy(firmware, 4, 200, 2.0)?;
    if run.is_whole() {
        return Err("the overload has dropped no record".into());
    }
    Ok(run.longest(|c| c.longest_interrupts_off))
}

/// The most records with no argument that a second has, at a steady rate that loses none.
fn highest_rate(firmware: &Arc<Firmware>, baud: f64, seconds: f64) -> Result<f64> {
    // No link carries records that come faster than their own three bytes.
    let mut too_fast = (3.0 * TICKS_A_SECOND / (baud / 10.0)) as u16;
    let mut period = 2 * too_fast;
    // Short runs come near, and a long one decides.
    while period - too_fast > 1 {
        let middle = period.midpoint(too_fast);
        let is_whole = Run::lossy(firmware, 0, middle, seconds / 10.0)?.is_whole();
        *if is_whole { &mut period } else { &mut too_fast } = middle;
    }
    for period in (period..).step_by(usize::from(period / 100).max(1)).take(10) {
        let run = Run::lossy(firmware, 0, period, seconds)?;
        if run.is_whole() {
            return Ok(run.rate());
        }
    }
    Err(format!("at {baud} baud, no rate near the link's loses nothing").into())
}

/// Calls of one function at a steady rate.
struct Run {
    firmware: Arc<Firmware>,
    recording: Recording,
    count: f64,
}

impl Run {
    /// No record may be lost.
    fn new(firmware: &Arc<Firmware>, function: u16, period: u16, seconds: f64) -> Result<Self> {
        let run = Self::lossy(firmware, function, period, seconds)?;
        if !run.is_whole() {
            let name = firmware.path.display();
            return Err(format!("{name} cannot keep up with a record each {period} ticks").into());
        }
        Ok(run)
    }

    fn lossy(firmware: &Arc<Firmware>, function: u16, period: u16, seconds: f64) -> Result<Self> {
        let count = (seconds * TICKS_A_SECOND / f64::from(period)) as u16;
        let mut mote = firmware.mote(1)?;
        mote.eeprom = [function, count, period].into_iter().flat_map(u16::to_le_bytes).collect();
        let recording = simulate(vec![mote], Duration::from_secs_f64(seconds + 0.08))?.remove(0);
        Ok(Self { firmware: firmware.clone(), recording, count: count.into() })
    }

    /// Whether each call was made in time, and its record has arrived.
    fn is_whole(&self) -> bool {
        let Self { firmware, recording, count } = self;
        let decoded = || Trace::decode(firmware, &recording.arrivals).events().count();
        recording.marked(AFTER).count() as f64 == *count
            && recording.marked(OVERFLOW).next().is_none()
            && (firmware.image.table.is_none() || decoded() == recording.emitted.len())
    }

    /// Calls a second, as they were made. A CPU with no time to spare makes them late.
    fn rate(&self) -> f64 {
        let mut cycles = self.recording.marked(BEFORE).map(|counters| counters.cycles);
        let first = cycles.next().unwrap_or(0);
        let taken = self.firmware.time_at(cycles.last().unwrap_or(first) - first);
        (self.count - 1.0) / taken.as_secs_f64()
    }

    /// The mean between the marks, without the interrupts that fell there.
    fn call_cycles(&self) -> f64 {
        let sum =
            |mark| self.recording.marked(mark).map(|c| c.cycles - c.handler_cycles).sum::<u64>();
        (sum(AFTER) - sum(BEFORE)) as f64 / self.count
    }

    fn handler_cycles(&self) -> f64 {
        let mut cycles = self.recording.marked(BEFORE).map(|counters| counters.handler_cycles);
        let first = cycles.next().unwrap_or(0);
        (cycles.last().unwrap_or(first) - first) as f64 / (self.count - 1.0)
    }

    /// The first mark's counters tell of the start-up.
    fn longest(&self, stretch: impl Fn(&Counters) -> u64) -> f64 {
        self.recording.marks.iter().skip(1).map(|mark| stretch(&mark.1)).max().unwrap_or(0) as f64
    }

    fn stack_bytes(&self) -> f64 {
        self.recording.marks.iter().skip(1).map(|m| m.1.deepest_stack).max().unwrap_or(0).into()
    }

    fn wire_bytes(&self) -> f64 {
        self.recording.wire().len() as f64 / self.count
    }

    /// The longest that a record took from its trace point to the host's view.
    fn latency_ms(&self) -> f64 {
        let trace = Trace::decode(&self.firmware, &self.recording.arrivals);
        let shown = trace.items.iter().zip(trace.shown_at);
        let shown = shown.filter(|(item, _)| matches!(item.kind, Kind::Event(_)));
        let delays = (shown.zip(&self.recording.emitted))
            .map(|((_, shown), &cycle)| shown - self.firmware.time_at(cycle));
        delays.max().unwrap_or(Duration::MAX).as_secs_f64() * 1e3
    }
}
