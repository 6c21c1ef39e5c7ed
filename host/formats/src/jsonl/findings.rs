//! Alarms, and what a check adds to the summary.

use super::{Json, nanos, origin_fields, where_known};
use motetrace_events::{Alarm, Blame, Check, Pending, Report, Standing, Trials, Variable};
use serde::ser::{Serialize, SerializeMap, Serializer};

pub fn list<T>(all: &[T]) -> Vec<Json<&T>> {
    all.iter().map(Json).collect()
}

/// An object whose fields keep their order.
pub struct Object<K, V>(pub Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Object<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

fn blame_fields<M: SerializeMap>(
    map: &mut M,
    key: &str,
    blame: Option<&Blame>,
) -> Result<(), M::Error> {
    where_known(map, key, blame.map(|blame| &blame.text))?;
    where_known(map, "blame", blame.map(|blame| list(&blame.items)))
}

impl Serialize for Json<&Alarm> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (alarm, mut map) = (self.0, serializer.serialize_map(None)?);
        let kind = match alarm.standing {
            Standing::New => "alarm",
            Standing::Confirmed => "confirmed",
            Standing::Withdrawn => "withdrawn",
        };
        map.serialize_entry("kind", kind)?;
        map.serialize_entry("name", &alarm.name)?;
        map.serialize_entry("node", &alarm.node.as_ref().map(Json))?;
        map.serialize_entry("time_ns", &nanos(alarm.time))?;
        map.serialize_entry("certain", &alarm.doubt.is_none())?;
        where_known(&mut map, "cycles", alarm.cycles)?;
        map.serialize_entry(
            "keys",
            &Object(alarm.keys.iter().map(|(key, value)| (key, Json(value))).collect()),
        )?;
        let values = alarm.values.iter().map(|(name, value)| (name, value.as_ref().map(Json)));
        map.serialize_entry("values", &Object(values.collect()))?;
        where_known(
            &mut map,
            "reason",
            (!alarm.reasons.is_empty()).then(|| alarm.reasons.join("; ")),
        )?;
        map.serialize_entry("events", &list(&alarm.events))?;
        blame_fields(&mut map, "doubt", alarm.doubt.as_ref())?;
        origin_fields(&mut map, Some(&alarm.location), None)?;
        map.end()
    }
}

pub fn report_fields<M: SerializeMap>(map: &mut M, report: &Report) -> Result<(), M::Error> {
    map.serialize_entry("verdict", report.verdict().name())?;
    map.serialize_entry(
        "alarms",
        &report.checks.iter().map(|it| it.certain + it.uncertain).sum::<u64>(),
    )?;
    map.serialize_entry("checks", &list(&report.checks))?;
    map.serialize_entry(
        "vars",
        &Object(report.variables.iter().map(|it| (&it.name, Json(it))).collect()),
    )?;
    map.serialize_entry("trials", &list(&report.trials))?;
    map.serialize_entry("pending_count", &report.pending_count)?;
    map.serialize_entry("pending", &list(&report.pending))
}

impl Serialize for Json<&Check> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (check, mut map) = (self.0, serializer.serialize_map(None)?);
        map.serialize_entry("name", &check.name)?;
        map.serialize_entry("verdict", check.verdict().name())?;
        map.serialize_entry("certain", &check.certain)?;
        map.serialize_entry("uncertain", &check.uncertain)?;
        map.serialize_entry("exercised", &check.unexercised.is_none())?;
        blame_fields(&mut map, "hidden", check.hidden.as_ref())?;
        map.end()
    }
}

impl Serialize for Json<&Variable> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut values = self.0.values.iter().map(|(key, value)| (key, value.as_ref().map(Json)));
        if self.0.is_indexed {
            serializer.collect_map(values)
        } else {
            values.next().and_then(|it| it.1).serialize(serializer)
        }
    }
}

impl Serialize for Json<&Trials> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Trials { name, node, hits, trials, z }, mut map) =
            (self.0, serializer.serialize_map(None)?);
        map.serialize_entry("name", name)?;
        map.serialize_entry("node", &node.as_ref().map(Json))?;
        map.serialize_entry("hits", hits)?;
        map.serialize_entry("trials", trials)?;
        map.serialize_entry("z", z)?;
        map.end()
    }
}

impl Serialize for Json<&Pending> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Pending { name, node, time }, mut map) = (self.0, serializer.serialize_map(None)?);
        map.serialize_entry("name", name)?;
        map.serialize_entry("node", &node.as_ref().map(Json))?;
        map.serialize_entry("time_ns", &nanos(Some(*time)))?;
        map.end()
    }
}
