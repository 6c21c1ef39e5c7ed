//! What a capture holds of the simulator's probes: enough to show them with no ELF file.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What all hits with one number have in common.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Definition {
    /// Its number in the run.
    pub id: u32,
    /// The name of its events.
    pub name: String,
    /// Which end of a span it marks.
    pub phase: Option<Phase>,
    /// A hit has the bytes of these, one after the other, or of none.
    pub args: Vec<Argument>,
    /// Where the function or the variable is declared.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
}

/// An end of a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// The span begins.
    Enter,
    /// The span ends.
    Exit,
}

/// One value of a hit.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Argument {
    /// Its name.
    pub name: String,
    /// How to read its bytes.
    #[serde(rename = "type")]
    pub encoding: Encoding,
    /// How many they are.
    pub size: u16,
    /// An enum's names, each with its bytes as an unsigned number.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variants: BTreeMap<String, u64>,
}

/// How to read a value. The low byte comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Encoding {
    Unsigned,
    Signed,
    Bool,
    Float,
    /// Also any encoding of a later release.
    #[serde(other)]
    Bytes,
}

/// One pass of a probe.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hit {
    /// The mote.
    pub node: u16,
    /// That of its [`Definition`].
    pub id: u32,
    /// Since the run's start. Its entry can be later, since the end of a write shows only afterwards.
    pub time_ns: u64,
    /// The mote's CPU cycles since the run's start.
    pub cycles: u64,
    /// The arguments.
    pub bytes: Vec<u8>,
}

impl Hit {
    pub(crate) fn to_message(&self) -> Vec<u8> {
        let (node, id) = (self.node.to_le_bytes(), self.id.to_le_bytes());
        let (time_ns, cycles) = (self.time_ns.to_le_bytes(), self.cycles.to_le_bytes());
        [&node[..], &id, &time_ns, &cycles, &self.bytes].concat()
    }

    pub(crate) fn from_message(message: &[u8]) -> Option<Self> {
        let (node, rest) = message.split_first_chunk()?;
        let (id, rest) = rest.split_first_chunk()?;
        let (time_ns, rest) = rest.split_first_chunk()?;
        let (cycles, bytes) = rest.split_first_chunk()?;
        Some(Self {
            node: u16::from_le_bytes(*node),
            id: u32::from_le_bytes(*id),
            time_ns: u64::from_le_bytes(*time_ns),
            cycles: u64::from_le_bytes(*cycles),
            bytes: bytes.to_vec(),
        })
    }
}
