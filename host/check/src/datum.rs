//! The values of a script, and what its operators make of them.

use motetrace_events::{Hex, Node, Value};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub enum Datum {
    #[default]
    Undefined,
    Bool(bool),
    Int(i64),
    /// Never NaN.
    Float(f64),
    /// A `String` keeps the pointer thin, and so this type at two words.
    Text(Arc<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Relation {
    pub fn admits(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::Unequal => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::AtLeast => ordering.is_ge(),
        }
    }
}

impl Datum {
    pub fn text(text: &str) -> Self {
        Self::Text(Arc::new(text.into()))
    }

    pub fn float(value: f64) -> Self {
        if value.is_nan() { Self::Undefined } else { Self::Float(value) }
    }

    pub fn is_defined(&self) -> bool {
        !matches!(self, Self::Undefined)
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            Self::Int(value) => Some(*value != 0),
            Self::Float(value) => Some(*value != 0.0),
            Self::Undefined | Self::Text(_) => None,
        }
    }

    pub fn integer(&self) -> Option<i64> {
        match self {
            Self::Bool(value) => Some((*value).into()),
            Self::Int(value) => Some(*value),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Float(value) => Some(*value),
            _ => self.integer().map(|value| value as f64),
        }
    }

    /// As a key, of which those that compare equal are the same.
    pub fn into_key(self) -> Self {
        match self {
            Self::Bool(value) => Self::Int(value.into()),
            Self::Float(value) if value as i64 as f64 == value => Self::Int(value as i64),
            other => other,
        }
    }

    pub fn compare(&self, relation: Relation, other: &Self) -> Option<bool> {
        let ordering = match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Undefined, _) | (_, Self::Undefined) => return None,
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Text(_), _) | (_, Self::Text(_)) => {
                let is_equality = matches!(relation, Relation::Equal | Relation::Unequal);
                return is_equality.then_some(relation == Relation::Unequal);
            }
            _ => self.number()?.partial_cmp(&other.number()?)?,
        };
        Some(relation.admits(ordering))
    }

    pub fn apply(&self, operator: Arithmetic, other: &Self) -> Self {
        if let (Some(a), Some(b)) = (self.integer(), other.integer()) {
            let result = match operator {
                Arithmetic::Add => a.checked_add(b),
                Arithmetic::Subtract => a.checked_sub(b),
                Arithmetic::Multiply => a.checked_mul(b),
                Arithmetic::Divide => a.checked_div(b),
                Arithmetic::Remainder => a.checked_rem(b),
                Arithmetic::BitAnd => Some(a & b),
                Arithmetic::BitOr => Some(a | b),
                Arithmetic::Min => Some(a.min(b)),
                Arithmetic::Max => Some(a.max(b)),
            };
            return result.map_or(Self::Undefined, Self::Int);
        }
        let Some((a, b)) = self.number().zip(other.number()) else { return Self::Undefined };
        Self::float(match operator {
            Arithmetic::Add => decimal_sum(a, b),
            Arithmetic::Subtract => decimal_sum(a, -b),
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide if b != 0.0 => a / b,
            Arithmetic::Remainder => a % b,
            Arithmetic::Min => a.min(b),
            Arithmetic::Max => a.max(b),
            Arithmetic::Divide | Arithmetic::BitAnd | Arithmetic::BitOr => f64::NAN,
        })
    }

    pub fn value(&self) -> Option<Value> {
        Some(match self {
            Self::Undefined => return None,
            Self::Bool(value) => Value::Bool(*value),
            Self::Int(value) => Value::Integer((*value).into()),
            Self::Float(value) => Value::F64(*value),
            Self::Text(text) => Value::Text(text.as_str().into()),
        })
    }

    pub fn node(&self) -> Option<Node> {
        let id = self.integer().and_then(|id| u16::try_from(id).ok()).map(Node::Id);
        self.is_defined().then(|| id.unwrap_or_else(|| Node::Name(self.to_string().into())))
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Undefined => 0,
            Self::Bool(_) => 1,
            Self::Int(_) => 2,
            Self::Float(_) => 3,
            Self::Text(_) => 4,
        }
    }
}

/// Keeps 15 digits of the larger operand, so that the times 0.4 and 0.3 are 0.1 apart.
fn decimal_sum(a: f64, b: f64) -> f64 {
    let digits = 14.0 - a.abs().max(b.abs()).log10().floor();
    if !(0.0..=22.0).contains(&digits) {
        return a + b;
    }
    let scale = 10f64.powi(digits as i32);
    ((a + b) * scale).round() / scale
}

impl From<Option<bool>> for Datum {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or(Self::Undefined, Self::Bool)
    }
}

impl From<&Node> for Datum {
    fn from(node: &Node) -> Self {
        match node {
            Node::Id(id) => Self::Int((*id).into()),
            Node::Name(name) => Self::text(name),
        }
    }
}

impl From<&Value> for Datum {
    fn from(value: &Value) -> Self {
        match value {
            Value::Integer(value) => {
                i64::try_from(*value).map_or(Self::Float(*value as f64), Self::Int)
            }
            // By its digits, so that it equals the number that the listing shows.
            Value::F32(value) => value.to_string().parse().map_or(Self::Undefined, Self::float),
            Value::F64(value) => Self::float(*value),
            Value::Bool(value) => Self::Bool(*value),
            Value::Bytes(bytes) => Self::Text(Hex(bytes).to_string().into()),
            Value::Text(text) if text.is_empty() => Self::Undefined,
            Value::Text(text) => Self::text(text),
        }
    }
}

impl Ord for Datum {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Float(a), Self::Float(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for Datum {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Datum {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Datum {}

impl Hash for Datum {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Undefined => {}
            Self::Bool(value) => value.hash(state),
            Self::Int(value) => value.hash(state),
            Self::Float(value) => value.to_bits().hash(state),
            Self::Text(text) => text.hash(state),
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined => f.write_str("undefined"),
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => value.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}
