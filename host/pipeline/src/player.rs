//! Decodes entries that were stored, across the places where some were left out, and shows a window.

use crate::splice::Sink;
use crate::window::Narrowing;
use crate::{Error, View, run};
use motetrace_bridge::{Content, Control, Decoder, Entry, Options};
use motetrace_events::{
    Beginning, Fact, Gap, Item, Kind, Notice, Output, Place, Progress, Severity, Summary,
};
use std::time::Duration;

pub struct Player<'a> {
    options: &'a Options,
    preamble: Vec<Entry>,
    decoder: Decoder,
    /// Whether the decoder has had only the preamble since entries were left out.
    awaits_checkpoint: bool,
    /// The totals before this run.
    before: Summary,
    pub screen: Screen<'a>,
}

/// The view, behind the window.
pub struct Screen<'a> {
    pub view: &'a mut dyn View,
    pub narrowing: Narrowing,
    /// That of the latest entry.
    pub time: Duration,
    /// How many items were in the window, and how many had no time.
    pub shown: u64,
    pub untimed: u64,
    /// Those of the window, since the decoder counts all that it is given.
    totals: Summary,
}

impl Screen<'_> {
    /// Bytes from a file of another tool have no ticks, and so are like a log.
    fn begin(&mut self, preamble: &[Entry]) -> Result<(), Error> {
        let mut beginning = Beginning { is_log: true, midway: true, ..Beginning::default() };
        for entry in preamble {
            match &entry.content {
                Content::Control(Control::Cut(_) | Control::Only { .. }) => {
                    self.narrowing.follow(entry)
                }
                Content::Control(Control::Opened(opened)) if beginning.is_log => {
                    beginning.name.clone_from(&opened.name)
                }
                _ => beginning = run::beginning(entry).unwrap_or(beginning),
            }
        }
        let window = self.narrowing.spans.first().map_or(Duration::ZERO, |span| span.start);
        beginning.time = beginning.time.max(window);
        beginning.midway |= !window.is_zero();
        beginning.only = self.narrowing.nodes.iter().flatten().cloned().collect();
        self.show(&Output::Fact(Fact::Run(beginning)))
    }

    fn show(&mut self, output: &Output) -> Result<(), Error> {
        match output {
            _ if self.narrowing.is_all() => {}
            Output::Item(item) if self.narrowing.shows(item) => {
                self.shown += 1;
                self.totals.add(item);
            }
            Output::Item(item) => {
                self.untimed += u64::from(item.time.is_none());
                return Ok(());
            }
            Output::Fact(Fact::Node { node, .. })
            | Output::Progress(Progress::Heard { node, .. } | Progress::Reset { node, .. })
                if !self.narrowing.has_node(node) =>
            {
                return Ok(());
            }
            // For a back end, the run ends with the window.
            Output::Progress(Progress::Tick { now, released }) => {
                let end = self.narrowing.spans.last().map_or(Duration::ZERO, |span| span.end);
                let end = end.saturating_sub(Duration::from_nanos(1));
                let tick = Progress::Tick { now: end.min(*now), released: end.min(*released) };
                return self.view.show(&Output::Progress(tick)).map_err(Error::View);
            }
            Output::Notice(notice) if notice.severity == Severity::Note && !self.is_open() => {
                return Ok(());
            }
            _ => {}
        }
        self.view.show(output).map_err(Error::View)
    }

    fn is_open(&self) -> bool {
        self.narrowing.touches(self.time, self.time)
    }
}

impl<'a> Player<'a> {
    pub fn new(
        options: &'a Options,
        preamble: Vec<Entry>,
        narrowing: Narrowing,
        before: Summary,
        view: &'a mut dyn View,
    ) -> Result<Self, Error> {
        let (decoder, totals) = (Decoder::new(options, before.clone()), before.clone());
        let screen = Screen { view, narrowing, time: Duration::ZERO, shown: 0, untimed: 0, totals };
        let mut player = Self {
            options,
            preamble: Vec::new(),
            decoder,
            awaits_checkpoint: false,
            before,
            screen,
        };
        player.screen.begin(&preamble)?;
        preamble.iter().try_for_each(|entry| player.decode(entry))?;
        Ok(Self { preamble, ..player })
    }

    fn decode(&mut self, entry: &Entry) -> Result<(), Error> {
        let Self { decoder, screen, .. } = self;
        screen.time = entry.time;
        screen.narrowing.follow(entry);
        run::remark(entry).map_or(Ok(()), |notice| screen.show(&notice.into()))?;
        let frames =
            |all: &Summary| [all.damaged_frames, all.undecoded_frames, all.duplicate_frames];
        let before = frames(decoder.summary());
        decoder.push(entry).iter().try_for_each(|output| screen.show(output))?;
        let after = frames(decoder.summary());
        if after != before && screen.is_open() {
            screen.totals.damaged_frames += after[0] - before[0];
            screen.totals.undecoded_frames += after[1] - before[1];
            screen.totals.duplicate_frames += after[2] - before[2];
        }
        Ok(())
    }

    /// Changes to a new decoder, and gives what the old one still held.
    fn start_over(&mut self) -> Vec<Output> {
        let blank = Decoder::new(self.options, Summary::default());
        let (held, summary) = std::mem::replace(&mut self.decoder, blank).finish();
        self.begin(summary);
        let was_unused = std::mem::replace(&mut self.awaits_checkpoint, true);
        if was_unused { Vec::new() } else { held }
    }

    /// Nothing says what the nodes did from the latest entry until `end`.
    fn miss(&mut self, reason: &str, end: Duration) -> Result<(), Error> {
        self.start_over().iter().try_for_each(|output| self.screen.show(output))?;
        let start = self.screen.time;
        self.screen.show(&run::missing(reason, start, end).into())?;
        let mut summary = self.decoder.summary().clone();
        let is_heard = |(node, totals): &(_, _)| self.before.nodes.get(node) != Some(totals);
        for (node, _) in summary.nodes.clone().into_iter().filter(is_heard) {
            let gap = Gap { until: Some(end), lost: None, place: Place::Link };
            let (time, kind) = (Some(start), Kind::Gap(gap));
            let item = Item::new(node, time, kind);
            summary.add(&item);
            self.screen.show(&Output::Item(item))?;
        }
        self.begin(summary);
        Ok(())
    }

    /// What the preamble leads to has been shown before.
    fn begin(&mut self, so_far: Summary) {
        self.decoder = Decoder::new(self.options, so_far);
        self.preamble.iter().for_each(|entry| _ = self.decoder.push(entry));
    }

    /// Ends the run, and gives the totals.
    pub fn finish(&mut self) -> Result<Summary, Error> {
        self.start_over().iter().try_for_each(|output| self.screen.show(output))?;
        let all = self.decoder.summary().clone();
        let window = Summary { start: all.start, ..self.screen.totals.clone() };
        Ok(if self.screen.narrowing.is_all() { all } else { window })
    }
}

impl Sink for Player<'_> {
    fn take(&mut self, entry: Entry) -> Result<(), Error> {
        match &entry.content {
            // The run did not end here, so what the decoder would make of an end is not true.
            Content::Control(Control::Skipped) => drop(self.start_over()),
            Content::Control(Control::Missing { reason }) => self.miss(reason, entry.time)?,
            Content::Checkpoint(state) if self.awaits_checkpoint => {
                self.awaits_checkpoint = false;
                if let Err(error) = self.decoder.resume(state) {
                    let message =
                        format!("{error}; times, boots and gaps may differ from the whole run's");
                    self.tell(Severity::Warning.notice(message))?;
                }
            }
            Content::Bytes { .. } | Content::Relayed(_) | Content::Probe(_) | Content::Tick => {
                self.awaits_checkpoint = false
            }
            _ => {}
        }
        self.decode(&entry)
    }

    fn is_done(&self) -> bool {
        self.screen.view.is_done()
    }

    fn tell(&mut self, notice: Notice) -> Result<(), Error> {
        self.screen.view.show(&notice.into()).map_err(Error::View)
    }
}
