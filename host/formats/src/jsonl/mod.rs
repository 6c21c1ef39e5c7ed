//! One JSON object a line, for programs. `docs/output.md` lists the fields.

mod anomalies;
mod findings;
mod verification;

pub use verification::{objective, verification};

use crate::Hex;
use motetrace_events::{
    Alarm, Anomaly, Change, Event, Item, Kind, Mined, Node, NodeTotals, Phase, Place, Report,
    Summary, Value,
};
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::io::{self, Write};
use std::time::Duration;

/// Writes an item.
pub fn item(output: &mut impl Write, item: &Item) -> io::Result<()> {
    line(output, &Json(item))
}

/// Writes an alarm.
pub fn alarm(output: &mut impl Write, alarm: &Alarm) -> io::Result<()> {
    line(output, &Json(alarm))
}

/// Writes a sequence.
pub fn anomaly(output: &mut impl Write, anomaly: &Anomaly) -> io::Result<()> {
    line(output, &Json(anomaly))
}

/// Writes a change of behaviour.
pub fn change(output: &mut impl Write, change: &Change) -> io::Result<()> {
    line(output, &Json(change))
}

/// Writes the last line.
pub fn summary(
    output: &mut impl Write,
    summary: &Summary,
    report: Option<&Report>,
    mined: Option<&Mined>,
) -> io::Result<()> {
    line(output, &Json((summary, report, mined)))
}

/// Writes where a simulated mote's serial port is.
pub fn port(output: &mut impl Write, node: u16, path: &str) -> io::Result<()> {
    line(output, &serde_json::json!({ "kind": "port", "node": node, "path": path }))
}

/// A node, as an item has it.
pub fn node(node: &Node) -> String {
    serde_json::to_string(&Json(node)).unwrap_or_default()
}

/// An argument's value, as an item has it.
pub(crate) fn value(value: &Value) -> String {
    serde_json::to_string(&Json(value)).unwrap_or_default()
}

/// Writes any object.
pub fn line(output: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *output, Inert))?;
    output.write_all(b"\n")
}

/// Also escapes the control characters that JSON allows, and that a terminal would obey.
struct Inert;

impl serde_json::ser::Formatter for Inert {
    #[inline]
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        output: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if text.bytes().all(|byte| byte < 0x7F) {
            return output.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|c| match c.is_control() {
            true => write!(output, "\\u{:04x}", u32::from(c)),
            false => write!(output, "{c}"),
        })
    }
}

/// Gives the stream's types their JSON form, which is a promise, while they are free to change.
struct Json<T>(T);

fn nanos(time: Option<Duration>) -> Option<u64> {
    time.map(motetrace_events::nanos)
}

fn where_known<M: SerializeMap>(
    map: &mut M,
    key: &str,
    value: Option<impl Serialize>,
) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| map.serialize_entry(key, &value))
}

impl Serialize for Json<&Item> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Item { node, time, error, late, recovered, kind } = self.0;
        let mut map = serializer.serialize_map(None)?;
        let name = match kind {
            Kind::Event(_) => "event",
            Kind::Text(_) => "text",
            Kind::Packet(_) => "packet",
            Kind::Gap(_) => "gap",
            Kind::Boot(_) => "boot",
        };
        map.serialize_entry("kind", name)?;
        map.serialize_entry("node", &Json(node))?;
        map.serialize_entry("time_ns", &nanos(*time))?;
        match kind {
            Kind::Event(event) => event_fields(&mut map, event)?,
            Kind::Text(text) => {
                map.serialize_entry("text", &text.text)?;
                origin_fields(&mut map, text.location.as_ref(), text.level)?;
            }
            Kind::Packet(packet) => {
                map.serialize_entry("hex", &format_args!("{}", Hex(&packet.bytes)))?;
                packet
                    .header
                    .iter()
                    .try_for_each(|(key, value)| map.serialize_entry(key, value))?;
            }
            Kind::Gap(gap) => {
                map.serialize_entry("until_ns", &nanos(gap.until))?;
                map.serialize_entry("lost", &gap.lost)?;
                map.serialize_entry(
                    "where",
                    if gap.place == Place::Mote { "mote" } else { "link" },
                )?;
                let is_before = gap.place == Place::BeforeFirstFrame;
                where_known(&mut map, "before_first_frame", is_before.then_some(true))?;
            }
            Kind::Boot(boot) => {
                map.serialize_entry("boot", &boot.number)?;
                map.serialize_entry("inferred", &boot.inferred)?;
                where_known(&mut map, "firmware", boot.firmware.map(|id| format!("{id:08x}")))?;
                map.serialize_entry("reset", &boot.causes)?;
            }
        }
        where_known(&mut map, "error_ns", nanos(*error))?;
        where_known(&mut map, "late", late.then_some(true))?;
        where_known(&mut map, "recovered", (*recovered > 0).then_some(recovered))?;
        map.end()
    }
}

fn event_fields<M: SerializeMap>(map: &mut M, event: &Event) -> Result<(), M::Error> {
    let point = &event.point;
    map.serialize_entry("name", &point.name)?;
    map.serialize_entry("args", &Json(event))?;
    let phase = |phase| if phase == Phase::Enter { "enter" } else { "exit" };
    where_known(map, "phase", point.phase.map(phase))?;
    where_known(map, "boot", event.boot)?;
    where_known(map, "cycles", event.cycles)?;
    origin_fields(map, point.location.as_ref(), point.level)?;
    where_known(map, "group", point.group.as_ref())
}

fn origin_fields<M: SerializeMap>(
    map: &mut M,
    location: Option<&(String, u32)>,
    level: Option<&str>,
) -> Result<(), M::Error> {
    where_known(map, "file", location.map(|(file, _)| file))?;
    where_known(map, "line", location.map(|(_, line)| line))?;
    where_known(map, "level", level)
}

/// An event's arguments.
impl Serialize for Json<&Event> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.arguments().map(|(name, value)| (name, Json(value))))
    }
}

impl Serialize for Json<&Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Integer(value) => value.serialize(serializer),
            // JSON has no number for these, and null would not tell them apart.
            Value::F32(value) if !value.is_finite() => serializer.collect_str(value),
            Value::F32(value) => value.serialize(serializer),
            Value::F64(value) => value.serialize(serializer),
            Value::Bool(value) => value.serialize(serializer),
            Value::Bytes(bytes) => serializer.collect_seq(bytes),
            Value::Text(text) => serializer.serialize_str(text),
        }
    }
}

impl Serialize for Json<&Node> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Node::Id(id) => id.serialize(serializer),
            Node::Name(name) => serializer.serialize_str(name),
        }
    }
}

impl Serialize for Json<(&Summary, Option<&Report>, Option<&Mined>)> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (summary, report, mined) = self.0;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", "summary")?;
        report.map_or(Ok(()), |report| findings::report_fields(&mut map, report))?;
        mined.map_or(Ok(()), |mined| anomalies::mined_fields(&mut map, mined))?;
        let utc = |start| humantime::format_rfc3339_micros(start).to_string();
        where_known(&mut map, "start_utc", summary.start.map(utc))?;
        where_known(&mut map, "end_ns", nanos(summary.end))?;
        where_known(&mut map, "clock_hz", summary.outline.as_ref().and_then(|it| it.clock_hz()))?;
        total_fields(&mut map, &summary.total())?;
        map.serialize_entry("damaged_frames", &summary.damaged_frames)?;
        map.serialize_entry("undecoded_frames", &summary.undecoded_frames)?;
        map.serialize_entry("duplicate_frames", &summary.duplicate_frames)?;
        map.serialize_entry("nodes", &summary.nodes.iter().map(Json).collect::<Vec<_>>())?;
        map.end()
    }
}

impl Serialize for Json<(&Node, &NodeTotals)> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (node, totals) = self.0;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("node", &Json(node))?;
        total_fields(&mut map, totals)?;
        map.end()
    }
}

fn total_fields<M: SerializeMap>(map: &mut M, totals: &NodeTotals) -> Result<(), M::Error> {
    let NodeTotals { events, texts, packets, dropped, lost, unknown_gaps, boots, late, .. } =
        totals;
    [
        ("events", events),
        ("texts", texts),
        ("packets", packets),
        ("dropped", dropped),
        ("lost", lost),
        ("unknown_gaps", unknown_gaps),
        ("boots", boots),
        ("late", late),
    ]
    .into_iter()
    .try_for_each(|(key, count)| map.serialize_entry(key, count))
}
