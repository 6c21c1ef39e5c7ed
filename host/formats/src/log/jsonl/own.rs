//! Reads the items that `--format jsonl` has written. `docs/output.md` lists their fields.

use super::object::Object;
use crate::log::cells::Stated;
use crate::log::printed::{Printed, named};
use crate::log::timeline::Timeline;
use crate::tinyos;
use motetrace_events::{Boot, Event, Gap, Kind, Origin, Packet, Phase, Place, Point, Text};
use std::time::Duration;

/// The kinds that are items.
pub const KINDS: [&str; 5] = ["event", "text", "packet", "gap", "boot"];
const LEVELS: [&str; 5] = ["trace", "debug", "info", "warn", "error"];
const RESET_CAUSES: [&str; 5] = ["power-on", "reset pin", "brown-out", "watchdog", "JTAG"];

/// Adds a row that is of one of [`KINDS`]. The error is a cause.
pub fn read(
    row: &Object,
    kind: &str,
    node: u16,
    printed: &mut Printed,
    into: &mut Timeline,
) -> Result<(), String> {
    if !row.has("time_ns") {
        return Err("it has no `time_ns`".into());
    }
    let (time, error) = (row.whole::<u64>("time_ns")?, row.whole::<u64>("error_ns")?);
    let stated = Stated {
        has_time: time.is_some(),
        has_error: error.is_some(),
        late: row.get("late").is_some_and(|late| late.0 == "true"),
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
    into.is_from_motes |= time.is_some() && (is_captured || error > Some(0));
    into.stated(node, time, error.unwrap_or(0), kind, stated);
    Ok(())
}

fn location(row: &Object) -> Option<(String, u32)> {
    Some((row.string("file")?.into(), row.get("line")?.whole()?))
}

fn level(row: &Object) -> Option<&'static str> {
    let level = row.string("level")?;
    LEVELS.into_iter().find(|known| *known == level)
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
    Some(match row.has("dest") {
        true if row.has("src") => tinyos::describe(tinyos::Version::Two, &bytes),
        true => tinyos::describe(tinyos::Version::One, &bytes),
        false => Packet { bytes, header: Vec::new(), header_bytes: 0 },
    })
}

fn gap(row: &Object, time: Option<u64>) -> Result<Gap, String> {
    let until = row.whole::<u64>("until_ns")?;
    if until.is_some() && until < time {
        return Err("its gap ends before it begins".into());
    }
    let is_on_mote = row.string("where").is_some_and(|place| place == "mote");
    let place = if is_on_mote { Place::Mote } else { Place::Link };
    Ok(Gap { until: until.map(Duration::from_nanos), lost: row.whole("lost")?, place })
}

fn boot(row: &Object) -> Result<Boot, String> {
    let causes = row.get("reset").and_then(|list| serde_json::from_str::<Vec<String>>(list.0).ok());
    let known = |cause: String| RESET_CAUSES.into_iter().find(|known| *known == cause);
    Ok(Boot {
        number: row.whole("boot")?.unwrap_or(0),
        inferred: row.get("inferred").is_some_and(|inferred| inferred.0 == "true"),
        firmware: row.string("firmware").and_then(|id| u32::from_str_radix(&id, 16).ok()),
        causes: causes.into_iter().flatten().filter_map(known).collect(),
    })
}
