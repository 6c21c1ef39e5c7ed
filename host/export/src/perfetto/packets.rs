//! Writes tracks and their events.

use super::proto::{self, DebugAnnotation, TracePacket, TrackDescriptor, TrackEvent, Type, Value};
use crate::Sink;
use crate::cell::{Cell, nanos};
use crate::fields::Fields;
use motetrace_formats::Printable;
use prost::Message;
use std::io;
use std::time::Duration;

/// Our own details are entries of this annotation, where no argument's name can hide them.
const OURS: &str = "motetrace";

#[derive(Clone, Copy)]
pub struct Track(u64);

pub struct Packets<'a> {
    output: Sink<'a>,
    tracks: u64,
}

impl<'a> Packets<'a> {
    pub fn new(output: Sink<'a>) -> Self {
        Self { output, tracks: 0 }
    }

    fn write(&mut self, packet: TracePacket) -> io::Result<()> {
        let packet = TracePacket { trusted_packet_sequence_id: 1, ..packet };
        self.output.write_all(&proto::Trace { packet }.encode_to_vec())
    }

    fn describe(&mut self, name: &str, track: TrackDescriptor) -> io::Result<Track> {
        self.tracks += 1;
        let track = TrackDescriptor { uuid: self.tracks, name: printable(name), ..track };
        self.write(TracePacket { track_descriptor: Some(track), ..Default::default() })?;
        Ok(Track(self.tracks))
    }

    /// A new track for slices. Those of lower `rank` stand higher.
    pub fn track(&mut self, parent: Option<Track>, name: &str, rank: i32) -> io::Result<Track> {
        let track = TrackDescriptor {
            parent_uuid: parent.map(|parent| parent.0),
            child_ordering: Some(proto::EXPLICIT),
            sibling_order_rank: rank,
            sibling_merge_behavior: Some(proto::NEVER_MERGE),
            ..Default::default()
        };
        self.describe(name, track)
    }

    /// A new track for a number.
    pub fn counter(&mut self, parent: Track, name: &str, rank: i32) -> io::Result<Track> {
        let (parent_uuid, counter) = (Some(parent.0), Some(proto::CounterDescriptor {}));
        let track = TrackDescriptor {
            parent_uuid,
            counter,
            sibling_order_rank: rank,
            ..Default::default()
        };
        self.describe(name, track)
    }

    pub fn event(
        &mut self,
        track: Track,
        time: Duration,
        kind: Type,
        event: TrackEvent,
    ) -> io::Result<()> {
        self.write(TracePacket {
            timestamp: Some(nanos(time).unsigned_abs()),
            track_event: Some(TrackEvent { track_uuid: track.0, r#type: kind.into(), ..event }),
            ..Default::default()
        })
    }
}

/// Perfetto's shell prints text as it is.
fn printable(text: &str) -> String {
    Printable(text).to_string()
}

fn annotation(name: &str, cell: &Cell) -> DebugAnnotation {
    let value = match *cell {
        Cell::Bool(truth) => Value::Bool(truth),
        Cell::Integer(number) => Value::Int(number),
        Cell::Unsigned(number) => Value::Uint(number),
        Cell::Float(number) => Value::Double(number),
        Cell::Text(_) | Cell::Bytes(_) => Value::String(printable(&cell.to_string())),
    };
    DebugAnnotation { name: printable(name), value: Some(value), dict_entries: Vec::new() }
}

impl TrackEvent {
    /// An instant, or the beginning of a slice.
    pub fn named(name: &str, fields: &Fields) -> Self {
        let arguments = fields.arguments.iter().map(|(name, cell)| annotation(name, cell));
        let source_location = fields.location.map(|(file, line)| proto::SourceLocation {
            file_name: printable(file),
            line_number: *line,
        });
        let event = Self {
            name: Some(printable(name)),
            category: Some(fields.kind.into()),
            debug_annotations: arguments.collect(),
            source_location,
            ..Self::default()
        };
        fields.details.iter().fold(event, |event, (name, cell)| event.with(name, cell))
    }

    /// The end of a slice. Perfetto merges its arguments with those of the beginning.
    pub fn exit(fields: &Fields) -> Self {
        let renamed = |(name, cell): &(&str, Cell)| annotation(&format!("exit_{name}"), cell);
        Self {
            debug_annotations: fields.arguments.iter().map(renamed).collect(),
            ..Self::default()
        }
    }

    /// A counter's value, if the cell is one.
    pub fn count(cell: &Cell) -> Option<Self> {
        let (counter_value, double_counter_value) = match *cell {
            Cell::Bool(truth) => (Some(truth.into()), None),
            Cell::Integer(number) => (Some(number), None),
            _ => (None, Some(cell.float().filter(|number| number.is_finite())?)),
        };
        Some(Self { counter_value, double_counter_value, ..Self::default() })
    }

    /// Adds one of our own details.
    pub fn with(mut self, name: &str, cell: &Cell) -> Self {
        let entry = annotation(name, cell);
        match self.debug_annotations.last_mut().filter(|last| last.value.is_none()) {
            Some(ours) => ours.dict_entries.push(entry),
            None => self.debug_annotations.push(DebugAnnotation {
                name: OURS.into(),
                value: None,
                dict_entries: vec![entry],
            }),
        }
        self
    }
}
