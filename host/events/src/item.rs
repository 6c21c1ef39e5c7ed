use crate::Node;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// Something that happened on one mote.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// The mote.
    pub node: Node,
    /// Since the run's start, if the source has times.
    pub time: Option<Duration>,
    /// How far that can be from the truth, if it is known.
    pub error: Option<Duration>,
    /// Whether an item with a later time has come before it.
    pub late: bool,
    /// How many of its records an earlier gap has counted as lost.
    pub recovered: u32,
    /// What happened.
    pub kind: Kind,
}

impl Item {
    /// One in its order, whose time has no known error.
    pub fn new(node: Node, time: Option<Duration>, kind: Kind) -> Self {
        Self { node, time, error: None, late: false, recovered: 0, kind }
    }
}

/// What an item says.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A trace point was passed.
    Event(Event),
    /// A line was printed.
    Text(Text),
    /// A packet of another protocol arrived.
    Packet(Packet),
    /// Records are missing here.
    Gap(Gap),
    /// The mote started.
    Boot(Boot),
}

/// A line of text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    /// Without its end.
    pub text: String,
    /// Its source file and line.
    pub location: Option<(String, u32)>,
    /// Its level's name.
    pub level: Option<&'static str>,
}

/// One pass of a trace point.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// What all passes have in common.
    pub point: Arc<Point>,
    /// One for each of the point's arguments.
    pub values: Vec<Value>,
    /// The number of its [`Boot`].
    pub boot: Option<u32>,
    /// CPU cycles since tracing began in that boot, to one tick of the timer.
    pub cycles: Option<u64>,
}

impl Event {
    /// Each argument's name and value.
    pub fn arguments(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.point.arguments.iter().map(String::as_str).zip(&self.values)
    }

    /// The columns that are true or 1. In an [`Origin::Row`], each of them is an event.
    pub fn true_columns(&self) -> impl Iterator<Item = &str> {
        let is_true = |value: &Value| matches!(value, Value::Bool(true) | Value::Integer(1));
        self.arguments().filter(move |(_, value)| is_true(value)).map(|(name, _)| name)
    }
}

/// A trace point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Point {
    /// Its name, which others may share.
    pub name: String,
    /// The names of its arguments.
    pub arguments: Vec<String>,
    /// Which end of a span it marks.
    pub phase: Option<Phase>,
    /// Its source file and line.
    pub location: Option<(String, u32)>,
    /// Its level's name.
    pub level: Option<&'static str>,
    /// Its group.
    pub group: Option<String>,
    /// What reports it.
    pub origin: Origin,
    /// What one of its records takes on the link, without framing. 0 if it has none.
    pub record_bytes: u16,
}

/// What reports the events of a [`Point`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// The mote, or a log.
    #[default]
    Trace,
    /// The simulator, which loses none.
    Probe,
    /// A row of a wide CSV. Each argument is a column, and stands for an event or a condition.
    Row,
}

/// An end of a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    /// The span begins.
    Enter,
    /// The span ends.
    Exit,
}

/// The value of an argument.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Any integer.
    Integer(i128),
    /// A float from a mote.
    F32(f32),
    /// A number with a fraction, from text.
    F64(f64),
    /// A truth value.
    Bool(bool),
    /// An array of bytes.
    Bytes(Vec<u8>),
    /// A variant's name, or text that is no number.
    Text(Arc<str>),
}

impl Value {
    /// A number, if the text is one.
    pub fn of_text(text: &str) -> Self {
        let integer = match text.strip_prefix("0x") {
            Some(hex) => i128::from_str_radix(hex, 16),
            None => text.parse(),
        };
        match (integer, text.parse::<f64>()) {
            (Ok(integer), _) => Self::Integer(integer),
            (_, Ok(float)) if float.is_finite() => Self::F64(float),
            _ => Self::Text(text.into()),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(f),
            Self::F32(number) => write!(f, "{number:?}"),
            Self::F64(number) => write!(f, "{number:?}"),
            Self::Bool(truth) => truth.fmt(f),
            Self::Bytes(bytes) => write!(f, "0x{}", Hex(bytes)),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// Shows bytes as pairs of lower-case hexadecimal digits.
pub struct Hex<'a>(pub &'a [u8]);

impl fmt::Display for Hex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// A packet of another protocol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet {
    /// All of it, without the framing.
    pub bytes: Vec<u8>,
    /// The fields of its header.
    pub header: Vec<(&'static str, u16)>,
    /// How many of `bytes` the header takes.
    pub header_bytes: usize,
}

/// Records are missing between the item's time and `until`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    /// When the trace goes on.
    pub until: Option<Duration>,
    /// How many, if that is known.
    pub lost: Option<u64>,
    /// Where they went missing.
    pub place: Place,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self.place {
            Place::Mote => "ring full on the mote",
            Place::Link => "on the link",
            Place::BeforeFirstFrame => "sent before the first frame that arrived",
            Place::Unreadable => "unreadable in the file",
        };
        match self.lost {
            None => write!(f, "lost an unknown number of records ({cause})"),
            Some(1) => write!(f, "lost 1 record ({cause})"),
            Some(count) => write!(f, "lost {count} records ({cause})"),
        }
    }
}

/// Where records went missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The ring was full.
    Mote,
    /// They were sent, but did not arrive whole.
    Link,
    /// They were sent before the first frame of this mote that arrived.
    BeforeFirstFrame,
    /// Their lines of a log are damaged, or cut off.
    Unreadable,
}

/// The start of a mote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Boot {
    /// It rises with each boot of the node in a run.
    pub number: u32,
    /// Whether the host chose the number, since the mote's counter is missing or has started over.
    pub inferred: bool,
    /// The firmware's identity, if a hello has arrived.
    pub firmware: Option<u32>,
    /// What reset the chip, as far as it says.
    pub causes: Vec<&'static str>,
}

impl fmt::Display for Boot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "boot {}{}", self.number, if self.inferred { " (number inferred)" } else { "" })?;
        if !self.causes.is_empty() {
            write!(f, " after {}", self.causes.join(" and "))?;
        }
        self.firmware.map_or(Ok(()), |identity| write!(f, ", firmware {identity:08x}"))
    }
}
