//! Reads the rows in which an export outlines its run. `docs/export.md` lists their fields.

use super::object::Object;
use crate::log::MAX_CLOCK_HZ;
use crate::log::outline::{Outline, Voucher};
use crate::log::timeline::Timeline;
use motetrace_events::{Fact, Output, Severity, Unit};

/// Reads a `run`. The user's clock counts before the file's. The error is a cause.
pub fn run(row: &Object, into: &mut Timeline) -> Result<(), String> {
    let (start, end) = (row.whole("time_ns")?.unwrap_or(0), row.whole("until_ns")?);
    let settled = row.whole("settled_ns")?.or(end).unwrap_or(u64::MAX);
    into.unit = into.unit.or(clock(row)?);
    (into.end, into.is_from_motes) = (end, row.is_true("captured"));
    let outline = into.outline.insert(Outline::default());
    (outline.start, outline.settled, outline.midway) = (start, settled, row.is_true("midway"));
    Ok(())
}

/// The row's `clock_hz`. The error is a cause.
pub fn clock(row: &Object) -> Result<Option<Unit>, String> {
    let hz = row.whole::<u32>("clock_hz")?.filter(|hz| (1..=MAX_CLOCK_HZ).contains(hz));
    Ok(hz.map(|hz| Unit::Cycle { hz }))
}

/// Reads a `clock`, which a mote has beside the run's first. The error is a cause.
pub fn further_clock(row: &Object, into: &mut Timeline) -> Result<(), String> {
    match (clock(row)?, into.unit) {
        (Some(unit), Some(_)) => into.news.push(Output::Fact(Fact::Unit(unit))),
        (unit, first) => into.unit = first.or(unit),
    }
    Ok(())
}

/// Reads an `end`. The error is a cause.
pub fn end(row: &Object, into: &mut Timeline) -> Result<(), String> {
    into.end = row.whole("time_ns")?.or(into.end);
    if let Some((outline, settled)) = into.outline.as_mut().zip(row.whole("settled_ns")?) {
        outline.settled = settled;
    }
    Ok(())
}

/// Reads an `only`. Its node need not have taken part, and so is none of the timeline's.
pub fn only(row: &Object, into: &mut Timeline) -> Option<()> {
    let (node, only) = (row.get("node")?.text().parse().ok()?, &mut into.outline.as_mut()?.only);
    only.extend((only.len() <= usize::from(u16::MAX)).then_some(node));
    Some(())
}

/// Reads a `member` or a `heard`. The error is a cause.
pub fn about_node(row: &Object, kind: &str, node: u16, into: &mut Outline) -> Result<(), String> {
    if kind == "member" {
        if into.members.len() <= usize::from(u16::MAX) {
            into.members.push((node, row.is_true("lossless")));
        }
    } else {
        let time = row.whole("time_ns")?.ok_or("it has no `time_ns`")?;
        let (error, arrival) = (row.whole("error_ns")?, row.whole("arrived_ns")?);
        into.vouch(Voucher {
            time,
            error: error.unwrap_or(0),
            arrival: arrival.unwrap_or(time),
            node,
        });
    }
    Ok(())
}

/// The file lacks its last row, so the silence up to its stated end proves nothing.
pub fn cut_off(into: &mut Timeline) {
    into.lose(None);
    let message = format!("{} lacks its summary, so it may be cut off", into.name);
    let help = "export it again, or keep its last row. Each node ends with a gap";
    into.tell(Severity::Warning.notice(message).help(help));
}
