//! What every decoder writes to: a log's nodes, names and rows, and the lines that were unreadable.

use super::cells::{Cells, Stated};
use super::names::Names;
use super::order::{Order, Row};
use super::outline::Outline;
use super::time::{SECOND, Scale, whole};
use super::{Error, line, unreadable};
use crate::patterns;
use motetrace_events::{
    Fact, Gap, Kind, Node, Notice, Output, Place, Point, Severity, Summary, Unit, nanos,
};
use std::sync::Arc;
use std::time::Duration;

/// Of nodes, and of names of events.
const MAX_NAMES: usize = Row::OTHER as usize;
const MAX_NAME: usize = 1024;
/// Fewer rows are held if they have very many cells or much text.
const MAX_CELLS: usize = 8_000_000;
const MAX_WEIGHT: usize = 256 << 20;
/// Rows are given out at least so many at a time, which still fit the processor's cache.
const BATCH: usize = 128;
const NO_NODE: u16 = u16::MAX;

/// How far a node has come.
#[derive(Clone, Copy, Default)]
struct Trail {
    turn: u64,
    /// Its own rows that were unreadable since then.
    lost: u64,
    /// [`Timeline::ownerless`] as it was then.
    ownerless: u64,
}

pub struct Timeline {
    pub name: String,
    pub scale: Scale,
    /// What a script's bare numbers count, if that is known.
    pub unit: Option<Unit>,
    /// Whether the rows are a capture's, in which silence proves nothing.
    pub is_from_motes: bool,
    /// Whether a mote's events begin with neither its boot nor a gap.
    pub is_midway: bool,
    is_inexact: bool,
    /// What a summary in the log has said, besides its totals.
    pub stated: Summary,
    /// If the log is an export that has one.
    pub outline: Option<Outline>,
    /// What is to be given before the next row.
    pub news: Vec<Output>,
    /// The earliest turn of a row that was read.
    pub earliest: Option<u64>,
    /// When the run ended, if the log says so.
    pub end: Option<u64>,
    pub unreadable: u64,
    /// How many rows wait for earlier ones.
    pub held: usize,
    full: usize,
    max_wait: Option<u64>,
    pub order: Order,
    pub cells: Cells,
    pub nodes: Vec<Node>,
    trails: Vec<Trail>,
    by_id: Vec<u16>,
    by_name: Names,
    /// Losses that could be any node's.
    ownerless: u64,
    has_torn: bool,
    pub points: Vec<Arc<Point>>,
    point_names: Names,
}

/// A whole number, also as pandas or a spreadsheet writes it: `1.0`, `1,00` or `1E+00`.
fn node_id(text: &str) -> Option<u16> {
    // `1E3` may be an address in hex, and `1,000` a thousand.
    let is_hex = text.contains(['e', 'E']) && !text.contains(['+', '-']);
    let is_grouped = !text.starts_with('0') && (text.ends_with(",000") || text.ends_with(".000"));
    let billionths = Scale::SECONDS.ns(text.as_bytes()).filter(|_| !is_hex && !is_grouped)?;
    billionths.is_multiple_of(SECOND).then(|| (billionths / SECOND).try_into().ok())?
}

impl Timeline {
    pub fn new(name: String, max_wait: Option<Duration>) -> Self {
        Self {
            name,
            scale: Scale::SECONDS,
            unit: Some(Scale::SECONDS.unit()),
            is_from_motes: false,
            is_midway: false,
            is_inexact: false,
            stated: Summary::default(),
            outline: None,
            news: Vec::new(),
            earliest: None,
            end: None,
            unreadable: 0,
            held: 0,
            full: BATCH,
            max_wait: max_wait.map(nanos),
            order: Order::default(),
            cells: Cells::new(),
            nodes: Vec::new(),
            trails: Vec::new(),
            by_id: Vec::new(),
            by_name: Names::default(),
            ownerless: 0,
            has_torn: false,
            points: Vec::new(),
            point_names: Names::default(),
        }
    }

    /// Says, before the first row, what times count, how many cells an event has, and by how many
    /// rows one may be out of turn.
    pub fn shape(&mut self, scale: Scale, width: usize, held: usize) {
        (self.scale, self.unit, self.cells.width) = (scale, Some(scale.unit()), width);
        self.held = held.min(MAX_CELLS / width.max(1));
        self.full = self.held + (self.held / 4).max(BATCH);
    }

    pub fn error(&self, line: u64, cause: &str, help: &str) -> Error {
        Error { message: format!("{}:{line}: {cause}", self.name), help: help.into() }
    }

    pub fn tell(&mut self, notice: Notice) {
        self.news.push(notice.into());
    }

    pub fn state(&mut self, fact: Fact) {
        self.news.push(Output::Fact(fact));
    }

    /// Says once that rows have errors or gaps.
    pub fn state_inexact(&mut self) {
        if !std::mem::replace(&mut self.is_inexact, true) {
            self.state(Fact::Inexact);
        }
    }

    /// Says how many lines were not the log's own, and which was the first.
    pub fn tell_of_strays(&mut self, (count, first): (u64, u64)) {
        let place = format!("{}:{first}", self.name);
        let message = format!("{place}: lines with no node and time are left out, {count} in all");
        self.tell(Severity::Note.notice(message));
    }

    /// The number of the node that is written so, unless that is no name or one too many.
    #[inline]
    pub fn node(&mut self, text: &[u8]) -> Option<u16> {
        let known = match whole(text).and_then(|id| u16::try_from(id).ok()) {
            Some(id) => self.by_id.get(usize::from(id)).copied().filter(|&node| node != NO_NODE),
            None => self.by_name.get(text),
        };
        known.or_else(|| self.new_node(text))
    }

    pub fn has_node(&mut self, name: &[u8]) -> bool {
        self.by_name.get(name).is_some()
    }

    #[cold]
    fn new_node(&mut self, text: &[u8]) -> Option<u16> {
        let text = line::text(text);
        let text = text.trim();
        let id = node_id(text);
        let number = self.nodes.len() as u16;
        let has_room = self.nodes.len() < MAX_NAMES;
        if let Some(id) = id.map(usize::from) {
            self.by_id.resize(self.by_id.len().max(id + 1), NO_NODE);
            match self.by_id[id] {
                NO_NODE => self.by_id[id] = has_room.then_some(number)?,
                known => return Some(known),
            }
        } else if let Some(known) = self.by_name.get(text.as_bytes()) {
            return Some(known);
        } else {
            let fits = has_room && (1..=MAX_NAME).contains(&text.len());
            self.by_name.insert(text.as_bytes(), fits.then_some(number)?);
        }
        self.nodes.push(id.map_or_else(|| Node::Name(text.into()), Node::Id));
        self.trails.push(Trail::default());
        Some(number)
    }

    /// The number of the event with this name, unless that is no name or one too many.
    #[inline]
    pub fn point(&mut self, name: &[u8], arguments: &[String]) -> Option<u16> {
        self.point_names.get(name).or_else(|| self.new_point(name, arguments))
    }

    #[cold]
    fn new_point(&mut self, name: &[u8], arguments: &[String]) -> Option<u16> {
        let name = line::text(name);
        let name = name.trim();
        if let Some(known) = self.point_names.get(name.as_bytes()) {
            return Some(known);
        }
        let has_room = self.points.len() < MAX_NAMES.min(MAX_CELLS / 8 / arguments.len().max(1));
        let fits = has_room && (1..=MAX_NAME).contains(&name.len());
        let number = fits.then_some(self.points.len() as u16)?;
        self.point_names.insert(name.as_bytes(), number);
        let (name, arguments) = (name.into(), arguments.into());
        self.points.push(Arc::new(Point { name, arguments, ..Point::default() }));
        Some(number)
    }

    /// Adds an event whose cells are in `slot`.
    #[inline]
    pub fn event(&mut self, node: u16, time: u64, error: u64, point: u16, slot: u32) {
        let trail = self.trails[usize::from(node)];
        let turn = time.max(trail.turn);
        if trail.lost > 0 || trail.ownerless != self.ownerless {
            self.end_gap(node, Some(turn));
        }
        self.trails[usize::from(node)].turn = turn;
        if self.earliest.is_none_or(|earliest| turn < earliest) {
            self.earliest = Some(turn);
        }
        self.order.push(Row { turn, time, error, node, point, slot }, &self.nodes);
    }

    /// Adds any item, and a gap after a garbled line.
    pub fn other(&mut self, node: u16, time: u64, error: u64, kind: Kind) {
        let is_torn = matches!(&kind, Kind::Text(line) if patterns::is_torn(&line.text));
        let slot = self.cells.keep_kind(kind, Stated::USUAL);
        self.event(node, time, error, Row::OTHER, slot);
        if is_torn {
            let until = Some(Duration::from_nanos(time));
            self.other(node, time, error, Kind::Gap(Gap { until, lost: None, place: Place::Mote }));
            if !std::mem::replace(&mut self.has_torn, true) {
                self.tell(patterns::torn_warning(&self.nodes[usize::from(node)]));
            }
        }
    }

    /// Adds an item of our own output. One that is late or has no time keeps its place.
    pub fn stated(&mut self, node: u16, time: Option<u64>, error: u64, kind: Kind, stated: Stated) {
        let newest = self.order.newest;
        if stated.late || time.is_none() {
            self.end_gap(node, Some(newest));
            self.trails[usize::from(node)].turn = newest;
        }
        let slot = self.cells.keep_kind(kind, stated);
        self.event(node, time.unwrap_or(newest), error, Row::OTHER, slot);
    }

    /// A row of this node is missing here, or some of any node.
    pub fn lose(&mut self, node: Option<u16>) {
        match node {
            Some(node) => self.trails[usize::from(node)].lost += 1,
            None => self.ownerless += 1,
        }
    }

    /// Counts and shows a line that cannot be read, and makes it a gap.
    pub fn reject(&mut self, node: Option<u16>, number: u64, line: &[u8], cause: &str, help: &str) {
        self.lose(node);
        self.unreadable += 1;
        if self.unreadable <= unreadable::SHOWN {
            self.tell(unreadable::shown(&self.name, number, line, cause).help(help));
        }
    }

    /// What was lost lies between the node's last row and `until`.
    #[cold]
    fn end_gap(&mut self, node: u16, until: Option<u64>) {
        let Trail { turn, lost, ownerless } = self.trails[usize::from(node)];
        if lost > 0 || ownerless != self.ownerless {
            self.trails[usize::from(node)] = Trail { turn, lost: 0, ownerless: self.ownerless };
            let lost = (ownerless == self.ownerless).then_some(lost);
            let gap =
                Gap { until: until.map(Duration::from_nanos), lost, place: Place::Unreadable };
            let slot = self.cells.keep_kind(Kind::Gap(gap), Stated::USUAL);
            let row = Row { turn, time: turn, error: 0, node, point: Row::OTHER, slot };
            self.order.push(row, &self.nodes);
        }
    }

    /// Ends the gaps that begin before this turn, for want of the row after them.
    fn end_gaps(&mut self, before: u64, until: Option<u64>) {
        for node in 0..self.nodes.len() {
            if self.trails[node].turn <= before {
                self.end_gap(node as u16, until);
            }
        }
        self.order.sort(&self.nodes);
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.order.len() >= self.full || self.cells.weight > MAX_WEIGHT
    }

    /// How many rows can wait no longer. They are then the first in the order.
    pub fn due(&mut self) -> usize {
        let length = self.order.len();
        if self.held == 0 {
            return length;
        } else if !self.is_full() && self.max_wait.is_none() {
            return 0;
        }
        self.order.sort(&self.nodes);
        let surplus =
            if self.is_full() { length.saturating_sub(self.held).max(length / 5 + 1) } else { 0 };
        let horizon = self.max_wait.map_or(0, |wait| self.order.newest.saturating_sub(wait));
        let due = surplus.max(self.order.count_before(horizon)).min(length);
        if let Some(last) = due.checked_sub(1).filter(|_| self.unreadable > 0) {
            self.end_gaps(self.order.turn(last), None);
        }
        due + (self.order.len() - length)
    }

    /// Ends the log, and says how many rows are left.
    pub fn close(&mut self) -> usize {
        self.end_gaps(u64::MAX, self.end);
        self.order.len()
    }
}
