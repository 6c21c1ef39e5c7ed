//! A value, in the types that other tools have.

pub use motetrace_events::signed_nanos as nanos;
use motetrace_events::{Node, Value};
use std::fmt;
use std::time::Duration;

/// It is a protobuf field so that a table can spool it.
#[derive(Clone, PartialEq, prost::Oneof)]
pub enum Cell {
    #[prost(bool, tag = "2")]
    Bool(bool),
    #[prost(sint64, tag = "3")]
    Integer(i64),
    /// Only what is too large for the other.
    #[prost(uint64, tag = "4")]
    Unsigned(u64),
    #[prost(double, tag = "5")]
    Float(f64),
    #[prost(string, tag = "6")]
    Text(String),
    #[prost(bytes, tag = "7")]
    Bytes(Vec<u8>),
}

impl Cell {
    pub fn integer(number: impl Into<i128>) -> Self {
        let number = number.into();
        let cell = number.try_into().map(Self::Integer);
        let cell = cell.or_else(|_| number.try_into().map(Self::Unsigned));
        cell.unwrap_or_else(|_| Self::Text(number.to_string()))
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn time(time: Duration) -> Self {
        Self::Integer(nanos(time))
    }

    pub fn node(node: &Node) -> Self {
        match node {
            Node::Id(id) => Self::integer(*id),
            Node::Name(name) => Self::text(&**name),
        }
    }

    /// Nothing for empty text, which is how a CSV says that an event lacks the argument.
    pub fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Integer(number) => Self::integer(*number),
            // By way of its digits, so that 0.1 does not become 0.10000000149.
            Value::F32(number) => {
                Self::Float(number.to_string().parse().unwrap_or(f64::from(*number)))
            }
            Value::F64(number) => Self::Float(*number),
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Bytes(bytes) => Self::Bytes(bytes.clone()),
            Value::Text(text) if text.is_empty() => return None,
            Value::Text(text) => Self::text(&**text),
        })
    }

    /// The nearest float, if it is a number.
    pub fn float(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Unsigned(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            Self::Bool(_) | Self::Text(_) | Self::Bytes(_) => None,
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(truth) => truth.fmt(f),
            Self::Integer(number) => number.fmt(f),
            Self::Unsigned(number) => number.fmt(f),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Text(text) => f.write_str(text),
            // Bare digits would be taken for a number, and lose their leading zeros.
            Self::Bytes(bytes) => {
                let pairs = Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
                write!(f, "[{}]", pairs.join(" "))
            }
        }
    }
}
