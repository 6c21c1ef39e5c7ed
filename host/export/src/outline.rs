//! The rows that are no items, and without which a check of an export could not agree with one of
//! its run: how that began and ended, its clock, and how far each node has vouched for its silence.

use crate::cell::Cell;
use motetrace_events::{Beginning, Item, Kind, Node, Progress, Summary};
use std::collections::BTreeMap;
use std::time::Duration;

/// A silent node gets a row so often, which is far sooner than a check gives it up.
const PERIOD: Duration = Duration::from_secs(10);

/// One such row.
pub struct Remark {
    pub kind: &'static str,
    pub node: Option<Node>,
    pub time: Option<Duration>,
    /// Those for which every table has a column.
    pub details: Vec<(&'static str, Cell)>,
    /// The other fields, which are numbers and truth values.
    pub about: Vec<(&'static str, Cell)>,
}

impl Remark {
    pub fn new(kind: &'static str, node: Option<&Node>, time: Option<Duration>) -> Self {
        Self { kind, node: node.cloned(), time, details: Vec::new(), about: Vec::new() }
    }
}

#[derive(Default)]
struct Voice {
    /// The time and the error of its latest proof, and the last tick before that came, until it has
    /// a row. A checker knows no more of the arrival than that tick.
    unwritten: Option<[Duration; 3]>,
    /// Up to when the rows prove it heard. Nothing before its first item, since `--node` may hide it.
    written: Option<Duration>,
    /// Whether the end of its latest gap is to be told by its next proof.
    is_in_gap: bool,
}

impl Voice {
    fn write(&mut self, node: &Node) -> Option<Remark> {
        let [time, error, arrival] = self.unwritten.take()?;
        (self.written, self.is_in_gap) = (Some(time), false);
        let details = vec![("error_ns", Cell::time(error))];
        let about = vec![("arrived_ns", Cell::time(arrival))];
        Some(Remark { details, about, ..Remark::new("heard", Some(node), Some(time)) })
    }
}

/// Follows a run, and keeps of its progress what the items do not show.
#[derive(Default)]
pub struct Outliner {
    voices: BTreeMap<Node, Voice>,
    /// The latest tick.
    now: Option<Duration>,
    released: Duration,
    runs: u32,
    /// What is to be written before the next item.
    pub due: Vec<Remark>,
}

impl Outliner {
    pub fn run(&mut self) {
        self.runs = self.runs.saturating_add(1);
    }

    pub fn progress(&mut self, progress: &Progress) {
        match progress {
            // Only a file of one run is read back with its outline.
            _ if self.runs > 1 => {}
            Progress::Tick { now, released } => {
                (self.now, self.released) =
                    (self.now.max(Some(*now)), self.released.max(*released));
            }
            Progress::Heard { node, time, error } => {
                let voice = self.voices.entry(node.clone()).or_default();
                voice.unwritten = Some([*time, *error, self.now.unwrap_or_default()]);
                if voice
                    .written
                    .is_some_and(|it| voice.is_in_gap || time.saturating_sub(it) >= PERIOD)
                {
                    self.due.extend(voice.write(node));
                }
            }
            Progress::Reset { node, .. } => {
                let voice = self.voices.get_mut(node).filter(|voice| voice.written.is_some());
                self.due.extend(voice.and_then(|voice| voice.write(node)));
            }
        }
    }

    pub fn item(&mut self, item: &Item) {
        let voice = self.voices.entry(item.node.clone()).or_default();
        let is_proof = matches!(&item.kind, Kind::Event(event) if event.boot.is_some());
        if is_proof || voice.written.is_none() {
            voice.written = voice.written.max(Some(item.time.unwrap_or_default()));
        }
        if let Kind::Gap(gap) = &item.kind {
            voice.is_in_gap = gap.until.is_none();
        }
    }

    /// The run's end, and from when items may still have been on their way then.
    pub fn end(&self) -> (Option<Duration>, Duration) {
        (self.now, self.released)
    }

    /// The rows before all items and those after them, unless the items tell all.
    pub fn finish(mut self, summary: &Summary) -> Option<[Vec<Remark>; 2]> {
        let outline = summary.outline.as_ref()?;
        let mut run = run_row(&outline.beginning, outline.clock_hz())?;
        run.details.extend(self.now.map(|end| ("until_ns", Cell::time(end))));
        let is_captured = !outline.beginning.is_log;
        run.about.extend(is_captured.then(|| ("settled_ns", Cell::time(self.released))));
        let has_all = summary.nodes.len() == outline.nodes;
        let is_kept = |node: &Node| has_all || summary.nodes.contains_key(node);
        let members = outline.members.iter().filter(|it| is_kept(&it.0)).map(member_row);
        let voices = self.voices.iter_mut().filter(|(node, _)| is_kept(node));
        self.due.extend(voices.filter_map(|(node, voice)| voice.write(node)));
        let before = [run].into_iter().chain(only_rows(&outline.beginning)).chain(members);
        Some([before.collect(), self.due])
    }
}

/// What is known of a run at its start. A log needs that row only if it counts cycles, or lacks
/// its start or some nodes.
pub fn run_row(beginning: &Beginning, hz: Option<u32>) -> Option<Remark> {
    let mut run = Remark::new("run", None, Some(beginning.time));
    run.about =
        vec![("captured", Cell::Bool(!beginning.is_log)), ("midway", Cell::Bool(beginning.midway))];
    run.about.extend(hz.map(|hz| ("clock_hz", Cell::integer(hz))));
    let is_narrowed = !beginning.time.is_zero() || !beginning.only.is_empty();
    (!beginning.is_log || hz.is_some() || is_narrowed).then_some(run)
}

pub fn only_rows(beginning: &Beginning) -> impl Iterator<Item = Remark> {
    beginning.only.iter().map(|node| Remark::new("only", Some(node), None))
}

pub fn member_row((node, lossless): &(Node, bool)) -> Remark {
    let about = vec![("lossless", Cell::Bool(*lossless))];
    Remark { about, ..Remark::new("member", Some(node), None) }
}
