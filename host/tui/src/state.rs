//! All that the screen shows. It does no I/O and reads no clock.

use crate::log::{Line, Log, Tone};
use crate::nodes::{Nodes, Order};
use motetrace_events::{Alarm, Fact, Item, Kind, Node, Notice, Output, Severity, Standing};
use motetrace_formats::listing::Listing;

/// So many lines can be scrolled back to: about 10 MB.
const EVENT_LINES: usize = 50_000;
const OTHER_LINES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Nodes,
    Events,
    Alarms,
    Notices,
}

pub const PANES: [Pane; 4] = [Pane::Nodes, Pane::Events, Pane::Alarms, Pane::Notices];

pub struct State {
    pub nodes: Nodes,
    pub events: Log,
    pub alarms: Log,
    pub notices: Log,
    /// Those that stand: alarms that were not withdrawn and anomalies; warnings and errors.
    pub alarm_count: u64,
    pub warning_count: u64,
    listing: Listing,
    /// The pane that the keys move.
    pub focus: Pane,
    /// Whether it has the whole window.
    pub is_zoomed: bool,
    pub order: Order,
    /// How many nodes are above the table, and how many characters left of the events.
    pub first_node: usize,
    pub first_column: usize,
    pub filter: String,
    pub is_typing: bool,
    /// How many nodes or lines each pane had room for when it was last drawn, and nodes in a row.
    pub pages: [usize; 4],
    pub nodes_abreast: usize,
}

impl State {
    pub fn new() -> Self {
        Self {
            nodes: Nodes::default(),
            events: Log::new(EVENT_LINES),
            alarms: Log::new(OTHER_LINES),
            notices: Log::new(OTHER_LINES),
            alarm_count: 0,
            warning_count: 0,
            listing: Listing::new(false),
            focus: Pane::Events,
            is_zoomed: false,
            order: Order::default(),
            first_node: 0,
            first_column: 0,
            filter: String::new(),
            is_typing: false,
            pages: [0; 4],
            nodes_abreast: 1,
        }
    }

    pub fn log(&mut self, pane: Pane) -> Option<&mut Log> {
        match pane {
            Pane::Nodes => None,
            Pane::Events => Some(&mut self.events),
            Pane::Alarms => Some(&mut self.alarms),
            Pane::Notices => Some(&mut self.notices),
        }
    }

    pub fn has(&self, pane: Pane) -> bool {
        match pane {
            Pane::Nodes | Pane::Events => true,
            Pane::Alarms => !self.alarms.is_empty(),
            Pane::Notices => !self.notices.is_empty(),
        }
    }

    /// An item that is not to be listed still shows that its node is there.
    pub fn hear(&mut self, item: &Item) {
        if !matches!(item.kind, Kind::Gap(_)) {
            self.nodes.hear(&item.node, item.time);
        }
    }

    pub fn take(&mut self, output: &Output) {
        // A vector takes anything, so no writing here can fail.
        let mut text = Vec::new();
        match output {
            Output::Item(item) => {
                self.hear(item);
                let _ = self.listing.item(&mut text, item);
                let text = String::from_utf8_lossy(&text);
                self.events.push(Line::new(text.trim_end(), tone_of_item(item), Some(&item.node)));
            }
            Output::Alarm(alarm) => {
                let _ = self.listing.alarm(&mut text, alarm);
                self.alarm_count = match alarm.standing {
                    Standing::New => self.alarm_count + 1,
                    Standing::Confirmed => self.alarm_count,
                    Standing::Withdrawn => self.alarm_count.saturating_sub(1),
                };
                self.find(&text, tone_of_alarm(alarm), alarm.node.as_ref());
            }
            Output::Anomaly(anomaly) => {
                let _ = self.listing.anomaly(&mut text, anomaly, false);
                self.alarm_count += 1;
                self.find(&text, Tone::Doubtful, None);
            }
            Output::Notice(notice) => self.note(notice),
            Output::Fact(Fact::Node { node, .. }) => self.nodes.hear(node, None),
            Output::Fact(_) | Output::Progress(_) => {}
        }
    }

    /// Its first line goes among the alarms, and all of it among the events that led to it.
    fn find(&mut self, text: &[u8], tone: Tone, node: Option<&Node>) {
        let text = String::from_utf8_lossy(text);
        for (number, line) in text.lines().filter(|line| !line.is_empty()).enumerate() {
            if number == 0 {
                self.alarms.push(Line::new(line, tone, node));
            }
            self.events.push(Line::new(line, if number == 0 { tone } else { Tone::Faint }, node));
        }
    }

    fn note(&mut self, Notice { severity, message, help }: &Notice) {
        let (label, tone) = match severity {
            Severity::Note => ("note", Tone::Faint),
            Severity::Warning => ("warning", Tone::Doubtful),
            Severity::Error => ("error", Tone::Bad),
        };
        self.warning_count += u64::from(*severity > Severity::Note);
        let message = format!("{label}: {message}");
        let help = help.as_ref().map(|help| format!("help: {help}"));
        let parts = Vec::from_iter(message.lines().map(str::trim).chain(help.as_deref()));
        self.notices.push(Line::new(&parts.join("; "), tone, None));
    }
}

fn tone_of_item(item: &Item) -> Tone {
    let level = match &item.kind {
        Kind::Event(event) => event.point.level,
        Kind::Text(text) => text.level,
        Kind::Packet(_) => None,
        Kind::Gap(_) => return Tone::Doubtful,
        Kind::Boot(_) => return Tone::Good,
    };
    match level {
        Some("error") => Tone::Bad,
        Some("warn") => Tone::Doubtful,
        _ => Tone::Plain,
    }
}

fn tone_of_alarm(alarm: &Alarm) -> Tone {
    match (alarm.standing, &alarm.doubt) {
        (Standing::Withdrawn, _) => Tone::Good,
        (Standing::New, Some(_)) => Tone::Doubtful,
        _ => Tone::Bad,
    }
}
