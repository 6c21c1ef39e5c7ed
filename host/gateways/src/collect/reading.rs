//! Turns one run of a gateway into the collector's entries, under the collector's numbers for its ports.

use crate::message::Record;
use crate::{Nanos, nanos};
use motetrace_bridge::{Content, Control, Opened, Relayed, SERIAL_DELAY, SourceId};
use motetrace_events::Notice;
use std::collections::{BTreeMap, HashSet};

/// What all gateways of a run share.
#[derive(Default)]
pub struct Roster {
    /// The name of each source. A port keeps its number when its gateway starts again.
    names: Vec<String>,
    tables: HashSet<Vec<u8>>,
    /// Those that have yet to be stored.
    pub notices: Vec<Notice>,
}

struct Port {
    source: SourceId,
    least_delay_ns: u64,
    is_open: bool,
}

pub struct Reading {
    gateway: String,
    pub run: u64,
    pub has_ended: bool,
    /// By the gateway's numbers.
    ports: BTreeMap<SourceId, Port>,
}

impl Reading {
    pub fn new(gateway: &str, run: u64) -> Self {
        Self { gateway: gateway.into(), run, has_ended: false, ports: BTreeMap::new() }
    }

    /// `error` is how far off the record's time can be, after it was put on the collector's clock.
    pub fn take(&mut self, record: Record, error: Nanos, roster: &mut Roster) -> Vec<Content> {
        let control = match record {
            Record::Bytes { source, bytes } => {
                let relayed = self.ports.get(&source).map(|port| Relayed {
                    source: port.source,
                    arrived_ns: 0,
                    least_delay_ns: port.least_delay_ns.saturating_add(error.unsigned_abs()),
                    bytes,
                });
                return relayed.map(Content::Relayed).into_iter().collect();
            }
            Record::Table { name, bytes } => {
                let is_new = roster.tables.insert(bytes.clone());
                // In the file, a zero ends the name.
                let name = name.replace('\0', "");
                return Vec::from_iter(is_new.then_some(Content::Table { name, bytes }));
            }
            Record::End => {
                self.has_ended = true;
                return self.close_all("its gateway has ended");
            }
            Record::Opened(opened) => self.open(opened, roster),
            Record::Closed { source, reason } => self.ports.get_mut(&source).map(|port| {
                port.is_open = false;
                Control::Closed { source: port.source, reason }
            }),
            Record::Node { id } => Some(Control::Node { id, clock_hz: None, lossless: false }),
            Record::Warning { message } => Some(Control::Warning {
                message: format!("on gateway {}, {message}", self.gateway),
            }),
        };
        control.map(Content::Control).into_iter().collect()
    }

    fn open(&mut self, opened: Opened, roster: &mut Roster) -> Option<Control> {
        let name = format!("{}:{}", self.gateway, opened.name);
        let is_free = |source: &SourceId| self.ports.values().all(|port| port.source != *source);
        let named = (0..=SourceId::MAX).zip(&roster.names).filter(|(_, known)| **known == name);
        let known = self.ports.get(&opened.source).map(|port| port.source);
        let source = match known.or_else(|| named.map(|(source, _)| source).find(is_free)) {
            Some(source) => source,
            None => {
                let source = roster.names.len().try_into().ok()?;
                roster.names.push(name.clone());
                source
            }
        };
        let least_delay_ns = opened.least_delay_ns.unwrap_or(nanos(SERIAL_DELAY) as u64);
        self.ports.insert(opened.source, Port { source, least_delay_ns, is_open: true });
        Some(Control::Opened(Opened { source, name, ..opened }))
    }

    /// The decoder then knows that bytes are missing, if a port is opened again.
    pub fn close_all(&mut self, reason: &str) -> Vec<Content> {
        let open = self.ports.values_mut().filter_map(|port| {
            let closed = Control::Closed { source: port.source, reason: reason.into() };
            std::mem::take(&mut port.is_open).then_some(Content::Control(closed))
        });
        open.collect()
    }
}
