//! Packs a node's items into about ten bytes each. `page/trace.js` unpacks them.
//!
//! Every number is a varint, and a signed one is zigzagged. A row has:
//!
//! | Field | Is |
//! |---|---|
//! | head | The index of its kind, times 8, plus its flags |
//! | time | In ns, or if it has none its number in the run. Less that of the row before |
//! | skew | How far the mote's own clock is ahead of that, in ns. Less that of the row before |
//! | error | Its bound, in µs. Less that of the row before |
//! | values | One for each of the kind's arguments, with a tag in the lowest two bits |

use crate::words;
use motetrace_events::{Item, Kind, Origin, Phase, Point, Value};
use serde::Serialize;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

const UNTIMED: u64 = 1;
const LATE: u64 = 2;
const RECOVERED: u64 = 4;

const INTEGER: u64 = 0;
const STRING: u64 = 1;
/// Eight bytes follow.
const FLOAT: u64 = 2;
const BOOL: u64 = 3;

/// With its sign and its tag, a greater integer would not be exact in JavaScript.
const MAX_INTEGER: i128 = 1 << 49;
/// 146 years. Differences of such times cannot overflow.
const MAX_NANOS: u128 = 1 << 62;

/// What the rows of one trace point have in common.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct RowKind {
    /// `event`, `enter`, `exit`, `text`, `packet`, `gap` or `boot`.
    pub role: &'static str,
    pub name: String,
    pub arguments: Vec<String>,
    pub location: Option<(String, u32)>,
    pub level: Option<&'static str>,
    /// No gap hides one of these.
    pub probe: bool,
}

/// What the rows of all nodes refer to.
#[derive(Default)]
pub struct Tables {
    pub kinds: Vec<RowKind>,
    pub strings: Vec<Arc<str>>,
    /// Of the rows and the tables.
    pub bytes: usize,
    by_kind: HashMap<RowKind, u64>,
    /// By address. The point is held, so that no other can get that.
    by_point: HashMap<usize, (Arc<Point>, u64)>,
    by_string: HashMap<Arc<str>, u64>,
}

/// The rows of one node.
#[derive(Default)]
pub struct Rows {
    pub bytes: Vec<u8>,
    pub count: u64,
    /// The last row's time, skew and error.
    last: [i64; 3],
}

/// Where an item stands in its run.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub number: u64,
    /// What its cycles count, if the run has one clock.
    pub hz: Option<u32>,
}

pub fn nanos(time: Duration) -> i64 {
    time.as_nanos().min(MAX_NANOS) as i64
}

/// That of its kind.
pub fn name_of(item: &Item) -> String {
    match &item.kind {
        Kind::Event(event) => event.point.name.clone(),
        Kind::Text(_) => "(text)".into(),
        Kind::Packet(_) => "(packet)".into(),
        Kind::Gap(_) => "(gap)".into(),
        Kind::Boot(_) => "(boot)".into(),
    }
}

fn zigzag(number: i64) -> u64 {
    ((number << 1) ^ (number >> 63)) as u64
}

impl Tables {
    fn kind(&mut self, kind: RowKind) -> u64 {
        *self.by_kind.entry(kind).or_insert_with_key(|kind| {
            // About what its JSON takes.
            self.bytes += 100 + kind.name.len() + kind.arguments.concat().len();
            self.kinds.push(kind.clone());
            self.kinds.len() as u64 - 1
        })
    }

    fn point(&mut self, point: &Arc<Point>) -> u64 {
        let address = Arc::as_ptr(point).addr();
        if let Some((_, index)) = self.by_point.get(&address) {
            return *index;
        }
        let role = match point.phase {
            None => "event",
            Some(Phase::Enter) => "enter",
            Some(Phase::Exit) => "exit",
        };
        let Point { name, arguments, location, level, .. } = Point::clone(point);
        let probe = point.origin == Origin::Probe;
        let index = self.kind(RowKind { role, name, arguments, location, level, probe });
        // A log may make a new point for each event.
        if self.by_point.len() > 4 * self.kinds.len() {
            self.by_point.clear();
        }
        self.by_point.insert(address, (point.clone(), index));
        index
    }

    fn kind_of(&mut self, item: &Item) -> u64 {
        let plain = |role: &'static str, arguments: &[&str]| {
            let arguments = arguments.iter().map(|name| name.to_string()).collect();
            RowKind { role, name: name_of(item), arguments, ..RowKind::default() }
        };
        let kind = match &item.kind {
            Kind::Event(event) => return self.point(&event.point),
            Kind::Text(text) => {
                let (location, level) = (text.location.clone(), text.level);
                RowKind { location, level, ..plain("text", &["text"]) }
            }
            Kind::Packet(_) => plain("packet", &["text"]),
            Kind::Gap(_) => plain("gap", &["text", "length"]),
            Kind::Boot(_) => plain("boot", &["text"]),
        };
        self.kind(kind)
    }

    fn string(&mut self, text: &str) -> u64 {
        if let Some(index) = self.by_string.get(text) {
            return *index;
        }
        let (text, index) = (Arc::<str>::from(text), self.strings.len() as u64);
        self.bytes += text.len() + 3;
        self.strings.push(text.clone());
        self.by_string.insert(text, index);
        index
    }
}

impl Rows {
    pub fn push(&mut self, item: &Item, stamp: Stamp, tables: &mut Tables) {
        let before = self.bytes.len();
        let flags = UNTIMED * u64::from(item.time.is_none())
            + LATE * u64::from(item.late)
            + RECOVERED * u64::from(item.recovered > 0);
        self.varint(tables.kind_of(item) << 3 | flags);
        let time = item.time.map_or(stamp.number as i64, nanos);
        let skew = match (&item.kind, stamp.hz.filter(|hz| *hz > 0 && item.time.is_some())) {
            (Kind::Event(event), Some(hz)) => event.cycles.map_or(0, |cycles| {
                (u128::from(cycles) * 1_000_000_000 / u128::from(hz)).min(MAX_NANOS) as i64 - time
            }),
            _ => 0,
        };
        let now = [time, skew, item.error.map_or(0, |error| (nanos(error) + 999) / 1000)];
        for (now, last) in now.into_iter().zip(self.last) {
            self.varint(zigzag(now.saturating_sub(last)));
        }
        self.last = now;
        self.values(item, tables);
        self.count += 1;
        tables.bytes += self.bytes.len() - before;
    }

    fn values(&mut self, item: &Item, tables: &mut Tables) {
        let Kind::Event(event) = &item.kind else {
            self.string(&words::item(item), tables);
            if let Kind::Gap(gap) = &item.kind {
                let length = gap.until.zip(item.time).map(|(end, start)| end.saturating_sub(start));
                self.float(length.map_or(0, nanos) as f64);
            }
            return;
        };
        // The reader counts on one value for each argument.
        for place in 0..event.point.arguments.len() {
            match event.values.get(place) {
                Some(Value::Integer(number)) if (-MAX_INTEGER..MAX_INTEGER).contains(number) => {
                    self.varint(zigzag(*number as i64) << 2 | INTEGER);
                }
                // By its digits, or 0.1 would show as 0.10000000149.
                Some(Value::F32(it)) => self.float(it.to_string().parse().unwrap_or(f64::NAN)),
                Some(Value::F64(number)) => self.float(*number),
                Some(Value::Bool(truth)) => self.varint(u64::from(*truth) << 2 | BOOL),
                Some(Value::Text(text)) => self.string(text, tables),
                Some(other) => self.string(&other.to_string(), tables),
                None => self.string("", tables),
            }
        }
    }

    fn string(&mut self, text: &str, tables: &mut Tables) {
        self.varint(tables.string(text) << 2 | STRING);
    }

    fn float(&mut self, number: f64) {
        self.varint(FLOAT);
        self.bytes.extend(number.to_le_bytes());
    }

    fn varint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }
}
