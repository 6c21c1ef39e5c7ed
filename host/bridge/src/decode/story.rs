//! Turns one boot's frames, in their order, into items: its start, its records and its gaps.

use super::catalogue::Firmware;
use super::clock::{Clock, Estimate};
use super::defmt::Assembler;
use super::order::{Order, Position};
use super::stated::Stated;
use super::{Nanos, Run};
use motetrace_events::{self as events, Gap, Kind, Node, Output, Place, Progress, Severity};
use motetrace_formats::lines::Splitter;
use motetrace_protocol::Identity;
use motetrace_protocol::frame::Hello;
use motetrace_protocol::record::{self, Body, DEFMT_CHANNEL, DEFMT_REST_CHANNEL, Reader, Record};
use serde::{Deserialize, Serialize};

/// By their bit in `MCUSR`.
const RESET_CAUSES: [&str; 5] = ["power-on", "reset pin", "brown-out", "watchdog", "JTAG"];

/// What outlasts a mote's boots.
#[derive(Serialize, Deserialize)]
pub struct History {
    pub node: Node,
    /// Whether a frame was damaged since this mote's last.
    pub suspect: bool,
    /// The number of its latest boot, or 0.
    boots: u32,
    /// The time of its latest item.
    time: Estimate,
}

impl History {
    pub fn new(node: Node) -> Self {
        Self { node, suspect: false, boots: 0, time: Estimate::default() }
    }

    fn reach(&mut self, time: Estimate) {
        if time.time >= self.time.time {
            self.time = time;
        }
    }

    /// Records may be missing after the latest item, and no total will say how many.
    pub fn unknown_gap(&mut self, run: &mut Run) {
        self.suspect = false;
        let gap = Gap { until: None, lost: None, place: Place::Link };
        run.emit(&self.node, Some(self.time), Kind::Gap(gap));
    }
}

#[derive(Serialize, Deserialize)]
pub struct Story {
    pub hello: Hello,
    pub clock: Clock,
    /// Given at its first frame.
    number: Option<u32>,
    /// Whether the host had heard nothing of this node before.
    is_first: bool,
    /// The totals that items have accounted for.
    pub sent: u64,
    dropped: u64,
    /// It cannot have begun before this.
    earliest: Nanos,
    /// The time of its latest item.
    time: Estimate,
    unfinished: Unfinished,
}

/// What spans records.
#[derive(Default, Serialize, Deserialize)]
struct Unfinished {
    text: Splitter,
    defmt: Assembler,
}

impl Story {
    pub fn new(hello: Hello) -> Self {
        let (clock, earliest, time, unfinished) = Default::default();
        Self {
            hello,
            clock,
            number: None,
            is_first: false,
            sent: 0,
            dropped: 0,
            earliest,
            time,
            unfinished,
        }
    }

    pub fn has_begun(&self) -> bool {
        self.number.is_some()
    }

    pub fn nanos(&self, ticks: u64) -> f64 {
        let clock = self.hello.clock;
        ticks as f64 * (1e9 * f64::from(1u32 << (clock.shift & 31)) / f64::from(clock.hz))
    }

    /// `overtaken` if a later boot has begun.
    pub fn begin(&mut self, overtaken: bool, history: &mut History, run: &mut Run) {
        let (identity, counter) = (Identity(self.hello.identity), u32::from(self.hello.boot));
        if run.catalogue.get(identity).is_none() {
            let (node, known) = (&history.node, run.catalogue.describe());
            let message = format!("node {node} runs firmware {identity}, but {known}");
            let help = "flash it again, or pass the right file with --elf. A capture keeps its \
                        bytes either way, for `replay --elf`.";
            run.say(Severity::Error.notice(message).help(help));
        }
        let number = if overtaken { counter } else { counter.max(history.boots.saturating_add(1)) };
        (self.number, self.is_first) = (Some(number), history.boots == 0);
        history.boots = history.boots.max(number);
        if !overtaken && !self.is_first {
            let (node, since) = (history.node.clone(), super::duration(history.time.time));
            run.output.push(Output::Progress(Progress::Reset { node, since }));
        }
        if !overtaken {
            self.time = history.time;
            self.earliest = self.time.time.saturating_sub(self.time.error.unwrap_or(0)).max(0);
        }
        let flagged = (0..).zip(RESET_CAUSES).filter(|(bit, _)| self.hello.reset >> bit & 1 == 1);
        let (inferred, causes) = (number != counter, flagged.map(|(_, cause)| cause).collect());
        let boot = events::Boot { number, inferred, firmware: Some(identity.0), causes };
        let time = self.advance(0, &self.bounds(run));
        history.reach(time);
        run.emit(&history.node, Some(time), Kind::Boot(boot));
    }

    /// Tells what is missing before the frame, and its records.
    pub fn tell(
        &mut self,
        frame: &Stated,
        order: &mut Order,
        history: &mut History,
        run: &mut Run,
    ) {
        let firmware = run.catalogue.get(Identity(self.hello.identity));
        let firmware = firmware.as_deref();
        let Ok(count) = records(firmware, frame).try_fold(0, |count, it| it.map(|_| count + 1))
        else {
            return pass_over(firmware, history, run);
        };
        let Position { time, sent, dropped, has_records } = frame.position;
        let end = sent.saturating_add(count);
        if sent < self.sent {
            if has_records && order.recover(sent..end) {
                self.recover(frame, firmware, &history.node, run);
            }
            return;
        }
        // On a cable, a later gap cannot have begun before a pulse.
        let moves_on = has_records || !frame.unordered;
        let link = if self.is_first { Place::BeforeFirstFrame } else { Place::Link };
        // Without the table, the frames that were passed over are no loss of the link's.
        let lost = if firmware.is_some() { sent - self.sent } else { 0 };
        let (since, bounds) = (self.time, self.bounds(run));
        let until = moves_on.then(|| self.advance(time, &bounds));
        for (count, place) in [(lost, link), (dropped.saturating_sub(self.dropped), Place::Mote)] {
            if count > 0 {
                self.interrupt(since, &history.node, run);
                let until = until.unwrap_or_else(|| self.estimate(time, since.time, run));
                let gap =
                    Gap { until: Some(super::duration(until.time)), lost: Some(count), place };
                run.emit(&history.node, Some(since), Kind::Gap(gap));
            }
        }
        if lost > 0 && frame.unordered {
            order.lose(self.sent..sent);
        }
        (self.sent, self.dropped, self.is_first) = (end, dropped.max(self.dropped), false);
        for record in records(firmware, frame) {
            let Ok(record) = record else { break };
            let record = extended(record, frame);
            let time = self.advance(record.time, &bounds);
            self.emit(record, time, firmware, &history.node, run);
        }
        if moves_on {
            history.reach(self.time);
        }
        // Without the table, records have been passed over.
        if moves_on && firmware.is_some() {
            run.vouch(&history.node, self.time);
        }
    }

    /// Gives the part of a line that will not be completed.
    pub fn end(&mut self, node: &Node, run: &mut Run) {
        self.interrupt(self.time, node, run);
    }

    fn interrupt(&mut self, time: Estimate, node: &Node, run: &mut Run) {
        run.emit_line(node, self.unfinished.text.interrupt(), Some(time));
        self.unfinished.defmt.interrupt();
    }

    /// Tells records that a gap has counted already.
    fn recover(&mut self, frame: &Stated, firmware: Option<&Firmware>, node: &Node, run: &mut Run) {
        let (unfinished, mut time) = (std::mem::take(&mut self.unfinished), Estimate::default());
        self.interrupt(time, node, run);
        for record in records(firmware, frame).flatten().map(|record| extended(record, frame)) {
            time = self.estimate(record.time, time.time, run);
            run.recovered += 1;
            self.emit(record, time, firmware, node, run);
        }
        self.interrupt(time, node, run);
        (self.unfinished, run.recovered) = (unfinished, 0);
    }

    #[inline(always)]
    fn emit(
        &mut self,
        record: Record<'_>,
        time: Estimate,
        firmware: Option<&Firmware>,
        node: &Node,
        run: &mut Run,
    ) {
        let Body::TracePoint { id, arguments } = record.body else {
            return self.emit_other(record.body, (time.time, time.error), firmware, node, run);
        };
        let Some(firmware) = firmware else { return };
        let Some((point, types)) = firmware.point(id, arguments) else { return };
        let clock = self.hello.clock;
        let cycles = clock.cpu.then(|| record.time << (clock.shift & 31));
        run.emit_event(
            node,
            time,
            point,
            #[inline(always)]
            |event| {
                (event.boot, event.cycles) = (self.number, cycles);
                firmware.read(types, arguments, &mut event.values)
            },
        );
    }

    /// A record that is no trace point's. Its time comes in two parts, since a whole `Estimate` would
    /// be copied to the stack for each record of any kind.
    #[inline(never)]
    fn emit_other(
        &mut self,
        body: Body<'_>,
        (time, error): (Nanos, Option<Nanos>),
        firmware: Option<&Firmware>,
        node: &Node,
        run: &mut Run,
    ) {
        let (time, Unfinished { text, defmt }) =
            (Some(Estimate { time, error }), &mut self.unfinished);
        match body {
            Body::Text(bytes) => {
                bytes.iter().for_each(|&byte| run.emit_line(node, text.push(byte), time));
            }
            Body::Data { channel: channel @ (DEFMT_CHANNEL | DEFMT_REST_CHANNEL), bytes } => {
                let Some(firmware) = firmware else { return };
                match defmt.push(channel == DEFMT_CHANNEL, bytes, firmware.messages.as_ref()) {
                    Ok(text) => {
                        text.into_iter().for_each(|text| run.emit(node, time, Kind::Text(text)))
                    }
                    Err(cause) => {
                        let message =
                            format!("a defmt message of node {node} is not shown: {cause}");
                        run.say(Severity::Warning.notice(message));
                    }
                }
            }
            _ => {
                let message =
                    format!("node {node} sends records in another format, which are not shown");
                run.say(Severity::Warning.notice(message).help("use a newer motetrace"));
            }
        }
    }

    fn bounds(&self, run: &Run) -> Bounds {
        let (tick, latest) = (self.nanos(1), if run.timed { run.now } else { Nanos::MAX });
        let unsure_since = (run.timed && !self.clock.is_confirmed()).then_some(self.earliest);
        Bounds { tick, blur: tick as Nanos, unsure_since, latest }
    }

    fn estimate(&self, ticks: u64, earliest: Nanos, run: &Run) -> Estimate {
        let estimate = self.clock.estimate(self.nanos(ticks)).unwrap_or(self.time);
        self.bounds(run).apply(estimate, earliest)
    }

    /// The run's time at `ticks`, which becomes this boot's latest.
    #[inline(always)]
    fn advance(&mut self, ticks: u64, bounds: &Bounds) -> Estimate {
        let mapped = self.clock.map(ticks as f64 * bounds.tick, self.time.time);
        let time = bounds.apply(mapped, self.time.time);
        self.time = time;
        time
    }
}

/// What holds for the times of all records in a frame.
struct Bounds {
    /// The length of a tick. A record was made at any time in its own.
    tick: f64,
    blur: Nanos,
    /// While the fit cannot be trusted, a record can be as early as this.
    unsure_since: Option<Nanos>,
    latest: Nanos,
}

impl Bounds {
    #[inline(always)]
    fn apply(&self, Estimate { time, mut error }: Estimate, earliest: Nanos) -> Estimate {
        if let Some(since) = self.unsure_since {
            error = error.max(Some(time.saturating_sub(since).max(0)));
        }
        let error = error.map(|error| error.saturating_add(self.blur));
        Estimate { time, error }.within(earliest, self.latest)
    }
}

/// The next frame's totals will count this one's records as lost.
fn pass_over(firmware: Option<&Firmware>, history: &mut History, run: &mut Run) {
    run.summary.undecoded_frames += 1;
    if firmware.is_some() {
        history.suspect = true;
        let message = format!("records of node {} do not fit its firmware's table", history.node);
        let help = "something on the mote may have written over the ring, such as the stack";
        run.say(Severity::Warning.notice(message).help(help));
    }
}

/// A frame's records, with the 48 bits of time that it states.
fn records<'a>(
    firmware: Option<&'a Firmware>,
    frame: &'a Stated,
) -> impl Iterator<Item = Result<Record<'a>, record::Error>> {
    let wraps = (frame.position.time >> 16) as u32;
    Reader::new(&frame.records, wraps, move |id| firmware?.argument_bytes(id))
}

/// Its time goes on where the frame's 32 bits of wraps have wrapped.
fn extended<'a>(record: Record<'a>, frame: &Stated) -> Record<'a> {
    Record { time: record.time.saturating_add(frame.position.time >> 48 << 48), ..record }
}
