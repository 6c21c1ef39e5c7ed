//! Notices a `--layout` or a `--pattern` that matches nothing, and says what there was instead.

use crate::listing::counted;
use crate::log::line;
use crate::patterns::Pattern;
use crate::tinyos::Layout;
use motetrace_events::{Item, Kind, Notice, Packet, Severity};
use std::collections::BTreeMap;

/// Of kinds of packets.
const LISTED: usize = 8;
/// Of lines, and of names of events.
const EXAMPLES: usize = 3;

/// Follows a run's items until each layout and pattern has made an event.
#[derive(Default)]
pub struct Unmatched {
    /// Each by the name of its events, with whether it is a layout.
    awaited: Vec<(String, bool)>,
    /// How many Active Messages had each type and length.
    messages: BTreeMap<(u16, u16), u64>,
    other_packets: u64,
    lines: Examples,
    events: Examples,
}

#[derive(Default)]
struct Examples {
    count: u64,
    first: Vec<String>,
}

impl Examples {
    fn add(&mut self, text: &str) {
        self.count += 1;
        if self.first.len() < EXAMPLES && !self.first.iter().any(|known| known == text) {
            self.first.push(text.into());
        }
    }

    fn describe(&self, noun: &str) -> Option<String> {
        let quoted = self.first.iter().map(|text| format!("`{}`", line::excerpt(text.as_bytes())));
        let quoted = Vec::from_iter(quoted).join(", ");
        (self.count > 0).then(|| format!("{}, such as {quoted}", counted(self.count, noun)))
    }
}

impl Unmatched {
    /// Takes both as the user has written them. Those that do not parse are another error.
    pub fn new(layouts: &[String], patterns: &[String]) -> Self {
        let layouts =
            layouts.iter().filter_map(|it| Some((it.parse::<Layout>().ok()?.point(), true)));
        let patterns =
            patterns.iter().filter_map(|it| Some((it.parse::<Pattern>().ok()?.point(), false)));
        let all = layouts.chain(patterns).map(|(point, is_layout)| (point.name.clone(), is_layout));
        let mut awaited = Vec::from_iter(all);
        awaited.dedup();
        Self { awaited, ..Self::default() }
    }

    /// Takes the next item.
    #[inline]
    pub fn take(&mut self, item: &Item) {
        if !self.awaited.is_empty() {
            self.note(&item.kind);
        }
    }

    fn note(&mut self, kind: &Kind) {
        match kind {
            Kind::Event(event) => {
                self.awaited.retain(|(name, _)| *name != event.point.name);
                self.events.add(&event.point.name);
            }
            Kind::Text(line) => self.lines.add(&line.text),
            Kind::Packet(Packet { header, .. }) => {
                let field = |name| header.iter().find(|it| it.0 == name).map(|it| it.1);
                match field("type").zip(field("length")) {
                    Some(shape) => *self.messages.entry(shape).or_default() += 1,
                    None => self.other_packets += 1,
                }
            }
            Kind::Gap(_) | Kind::Boot(_) => {}
        }
    }

    fn packets(&self) -> Option<String> {
        let mut kinds = Vec::from_iter(&self.messages);
        kinds.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let listed = kinds.iter().take(LISTED).map(|&(&(kind, length), &count)| {
            let (packets, bytes) = (counted(count, "packet"), counted(length.into(), "byte"));
            format!("{packets} of type {kind} with {bytes}")
        });
        let others = self.other_packets + kinds.iter().skip(LISTED).map(|it| it.1).sum::<u64>();
        let all =
            Vec::from_iter(listed.chain((others > 0).then(|| counted(others, "other packet"))));
        (!all.is_empty()).then(|| all.join(", "))
    }

    /// One for each that has made no event.
    pub fn warnings(&self) -> impl Iterator<Item = Notice> {
        self.awaited.iter().map(|(name, is_layout)| {
            let (packets, lines) = (self.packets(), self.lines.describe("line"));
            let (what, noun, meant, others) = match is_layout {
                true => ("layout", "packet", packets, lines),
                false => ("pattern", "line", lines, packets),
            };
            let help = match (is_layout, &meant) {
                (true, Some(_)) => {
                    "give it one of these types, and fields that fit in so many bytes"
                }
                (true, None) => {
                    "a layout is for TinyOS's packets. For lines of text, use --pattern"
                }
                (false, Some(_)) => "letter case counts, and the spaces at a line's ends do not",
                (false, None) => {
                    "a pattern is for a mote's lines of text. For packets, use --layout"
                }
            };
            let seen = meant.or(others).or_else(|| self.events.describe("event"));
            let seen = seen.as_deref().unwrap_or("nothing");
            let message = format!("the {what} `{name}` matched no {noun}; seen instead: {seen}");
            Severity::Warning.notice(message).help(help)
        })
    }
}
