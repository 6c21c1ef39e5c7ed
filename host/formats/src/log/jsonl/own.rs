//! Reads the items that `--format jsonl` has written. `docs/output.md` lists their fields.

use super::object::Object;
use super::words;
use crate::log::cells::Stated;
use crate::log::printed::{Printed, named};
use crate::log::timeline::Timeline;
use crate::tinyos::{self, Layout, Message, Version};
use motetrace_events::{
    Boot, Event, Gap, Kind, Origin, Packet, Phase, Place, Point, Severity, Text,
};
use std::time::Duration;

/// The kinds that are items.
pub const KINDS: [&str; 5] = ["event", "text", "packet", "gap", "boot"];

/// The user's layouts.
pub struct Layouts {
    pub all: Vec<Layout>,
    /// Whether a packet stays beside its event.
    pub keeps_packets: bool,
    /// The names of those for which a packet was too short.
    pub too_long: Vec<String>,
}

impl Layouts {
    /// The event of the first that fits.
    fn event(&mut self, version: Version, packet: &[u8], into: &mut Timeline) -> Option<Event> {
        let message = Message::parse(version, packet)?;
        let mut meant = self.all.iter().filter(|layout| layout.is_for(&message)).peekable();
        let name = meant.peek()?.point().name.clone();
        let event = meant.find_map(|layout| layout.read(&message));
        if event.is_none() && !self.too_long.contains(&name) {
            let message =
                format!("a packet is too short for the layout `{name}`, and stays a packet");
            into.tell(Severity::Warning.notice(message));
            self.too_long.push(name);
        }
        event
    }
}

/// Adds a row that is of one of [`KINDS`]. The error is a cause.
pub fn read(
    row: &Object,
    kind: &str,
    node: u16,
    printed: &mut Printed,
    layouts: &mut Layouts,
    into: &mut Timeline,
) -> Result<(), String> {
    if !row.has("time_ns") {
        return Err("it has no `time_ns`".into());
    }
    let (time, error) = (row.whole::<u64>("time_ns")?, row.whole::<u64>("error_ns")?);
    let mut stated = Stated {
        has_time: time.is_some(),
        has_error: error.is_some(),
        late: row.is_true("late"),
        recovered: row.whole("recovered")?.unwrap_or(0),
    };
    let kind = match kind {
        "event" => Kind::Event(event(row, into.is_from_motes && error == Some(0), printed)?),
        "text" => {
            let text = row.string("text").ok_or("it has no `text`")?;
            let (location, level) = (location(row), level(row));
            printed.matched(&text).unwrap_or(Kind::Text(Text {
                text: text.into(),
                location,
                level,
            }))
        }
        "packet" => Kind::Packet(packet(row).ok_or("its `hex` is not pairs of hex digits")?),
        "gap" => Kind::Gap(gap(row, time)?),
        _ => Kind::Boot(boot(row)?),
    };
    // No log gives these.
    let is_captured = row.get("boot").is_some() || matches!(kind, Kind::Packet(_));
    into.is_from_motes |=
        into.outline.is_none() && time.is_some() && (is_captured || error > Some(0));
    let event = match &kind {
        Kind::Packet(packet) => version(row).and_then(|it| layouts.event(it, &packet.bytes, into)),
        _ => None,
    };
    let kept = (event.is_none() || layouts.keeps_packets).then_some(kind);
    for kind in kept.into_iter().chain(event.map(Kind::Event)) {
        into.stated(node, time, error.unwrap_or(0), kind, stated);
        stated.recovered = 0;
    }
    Ok(())
}

fn location(row: &Object) -> Option<(String, u32)> {
    Some((row.string("file")?.into(), row.get("line")?.whole()?))
}

fn level(row: &Object) -> Option<&'static str> {
    words::kept(&row.string("level")?)
}

/// Among a capture's events, one `is_exact` only if a probe or the host has made it.
fn event(row: &Object, is_exact: bool, printed: &mut Printed) -> Result<Event, String> {
    let name = row.string("name").filter(|name| !name.is_empty()).ok_or("it has no `name`")?;
    let members = match row.get("args") {
        Some(args) => args.object().ok_or("its `args` are no object")?,
        None => Object(Vec::new()),
    };
    let phase = match row.string("phase").as_deref() {
        Some("enter") => Some(Phase::Enter),
        Some("exit") => Some(Phase::Exit),
        _ => None,
    };
    let (boot, cycles, location) = (row.whole("boot")?, row.whole("cycles")?, location(row));
    let origin = match &*name {
        _ if boot.is_some() => Origin::Trace,
        "row" if phase.is_none() && location.is_none() => Origin::Row,
        "steer" if members.has("action") && members.has("status") => Origin::Probe,
        _ if is_exact && cycles.is_some() => Origin::Probe,
        _ => Origin::Trace,
    };
    let group = row.string("group").map(String::from);
    let point = Point { phase, location, level: level(row), group, origin, ..named(name) };
    let arguments = members.0.into_iter().map(|(name, value)| (name, value.value()));
    Ok(Event { boot, cycles, ..printed.event(point, arguments.collect()) })
}

fn packet(row: &Object) -> Option<Packet> {
    let hex = row.string("hex")?;
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let byte = |pair: &[u8]| Some((digit(*pair.first()?)? << 4 | digit(*pair.get(1)?)?) as u8);
    let bytes: Vec<u8> = hex.as_bytes().chunks(2).map(byte).collect::<Option<_>>()?;
    Some(match version(row) {
        Some(version) => tinyos::describe(version, &bytes),
        None => Packet { bytes, header: Vec::new(), header_bytes: 0 },
    })
}

/// That of a packet which is an Active Message.
fn version(row: &Object) -> Option<Version> {
    row.has("dest").then(|| if row.has("src") { Version::Two } else { Version::One })
}

fn gap(row: &Object, time: Option<u64>) -> Result<Gap, String> {
    let until = row.whole::<u64>("until_ns")?;
    if until.is_some() && until < time {
        return Err("its gap ends before it begins".into());
    }
    let place = match row.string("where").as_deref() {
        Some("mote") => Place::Mote,
        _ if row.is_true("before_first_frame") => Place::BeforeFirstFrame,
        _ => Place::Link,
    };
    Ok(Gap { until: until.map(Duration::from_nanos), lost: row.whole("lost")?, place })
}

fn boot(row: &Object) -> Result<Boot, String> {
    let causes = row.get("reset").and_then(|list| serde_json::from_str::<Vec<String>>(list.0).ok());
    Ok(Boot {
        number: row.whole("boot")?.unwrap_or(0),
        inferred: row.is_true("inferred"),
        firmware: row.string("firmware").and_then(|id| u32::from_str_radix(&id, 16).ok()),
        causes: causes.into_iter().flatten().filter_map(|cause| words::kept(&cause)).collect(),
    })
}
