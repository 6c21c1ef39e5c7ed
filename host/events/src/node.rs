use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// Which mote an item is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    /// Its node id.
    Id(u16),
    /// A name, where an id would not tell it from the others.
    Name(Arc<str>),
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => id.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

/// As a number or a name, for a checkpoint.
impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let either = match self {
            Self::Id(id) => Ok(id),
            Self::Name(name) => Err(&**name),
        };
        either.serialize(serializer)
    }
}

impl<'a> Deserialize<'a> for Node {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        let either = Result::<u16, String>::deserialize(deserializer)?;
        Ok(either.map_or_else(|name| Self::Name(name.into()), Self::Id))
    }
}

impl FromStr for Node {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.trim().parse().map_or_else(|_| Self::Name(text.trim().into()), Self::Id))
    }
}
