//! What items and alarms say, by the names that the JSONL has for it.

use crate::cell::Cell;
use motetrace_events::{Alarm, Item, Kind, Phase, Place};

/// All but the node and the time.
pub struct Fields<'a> {
    pub kind: &'static str,
    /// That of an event or an alarm.
    pub name: Option<&'a str>,
    pub location: Option<&'a (String, u32)>,
    /// Under the user's names.
    pub arguments: Vec<(&'a str, Cell)>,
    /// Under ours.
    pub details: Vec<(&'static str, Cell)>,
}

impl<'a> Fields<'a> {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, name: None, location: None, arguments: Vec::new(), details: Vec::new() }
    }

    fn add(&mut self, name: &'static str, cell: impl Into<Option<Cell>>) {
        self.details.extend(cell.into().map(|cell| (name, cell)));
    }

    pub fn of_item(item: &'a Item) -> Self {
        let mut fields = Self::of_kind(&item.kind);
        fields.add("error_ns", item.error.map(Cell::time));
        fields.add("late", item.late.then_some(Cell::Bool(true)));
        fields.add("recovered", (item.recovered > 0).then(|| Cell::integer(item.recovered)));
        fields
    }

    fn of_kind(kind: &'a Kind) -> Self {
        let mut fields;
        match kind {
            Kind::Event(event) => {
                let point = &*event.point;
                fields = Self::new("event");
                fields.name = Some(&point.name);
                fields.location = point.location.as_ref();
                let known = |(name, value)| Some((name, Cell::of(value)?));
                fields.arguments.extend(event.arguments().filter_map(known));
                let phase = |phase| if phase == Phase::Enter { "enter" } else { "exit" };
                fields.add("phase", point.phase.map(phase).map(Cell::text));
                fields.add("boot", event.boot.map(Cell::integer));
                fields.add("cycles", event.cycles.map(Cell::integer));
                fields.add("level", point.level.map(Cell::text));
                fields.add("group", point.group.as_ref().map(Cell::text));
            }
            Kind::Text(text) => {
                fields = Self { location: text.location.as_ref(), ..Self::new("text") };
                fields.add("text", Cell::text(&text.text));
                fields.add("level", text.level.map(Cell::text));
            }
            Kind::Packet(packet) => {
                fields = Self::new("packet");
                let header = packet.header.iter();
                fields.arguments.extend(header.map(|&(name, it)| (name, Cell::integer(it))));
                fields.add("bytes", Cell::Bytes(packet.bytes.clone()));
            }
            Kind::Gap(gap) => {
                fields = Self::new("gap");
                let place = if gap.place == Place::Mote { "mote" } else { "link" };
                fields.add("until_ns", gap.until.map(Cell::time));
                fields.add("lost", gap.lost.map(Cell::integer));
                fields.add("where", Cell::text(place));
                let is_before = gap.place == Place::BeforeFirstFrame;
                fields.add("before_first_frame", is_before.then_some(Cell::Bool(true)));
            }
            Kind::Boot(boot) => {
                fields = Self::new("boot");
                let causes = (!boot.causes.is_empty()).then(|| boot.causes.join(", "));
                fields.add("boot", Cell::integer(boot.number));
                fields.add("inferred", boot.inferred.then_some(Cell::Bool(true)));
                fields.add("firmware", boot.firmware.map(|id| Cell::Text(format!("{id:08x}"))));
                fields.add("reset", causes.map(Cell::Text));
            }
        }
        fields
    }

    pub fn of_alarm(alarm: &'a Alarm) -> Self {
        let (name, location) = (Some(alarm.name.as_str()), Some(&alarm.location));
        let mut fields = Self { name, location, ..Self::new("alarm") };
        let keys = alarm.keys.iter().filter_map(|(key, it)| Some((key.as_str(), Cell::of(it)?)));
        fields.arguments.extend(keys);
        let values = alarm.values.iter().map(|(name, value)| {
            let text = |value| Cell::of(value).map(|cell| cell.to_string()).unwrap_or_default();
            format!("{name} = {}", value.as_ref().map_or("undefined".into(), text))
        });
        let joined = |all: &[String]| (!all.is_empty()).then(|| Cell::Text(all.join("; ")));
        fields.add("certain", Cell::Bool(alarm.doubt.is_none()));
        fields.add("cycles", alarm.cycles.map(Cell::integer));
        fields.add("reason", joined(&alarm.reasons));
        fields.add("values", joined(&Vec::from_iter(values)));
        fields.add("doubt", alarm.doubt.as_ref().map(|doubt| Cell::text(&doubt.text)));
        fields
    }
}
