//! What the miner finds, and what it adds to the summary.

use super::findings::{Object, list};
use super::{Json, nanos, origin_fields, where_known};
use motetrace_events::{
    Anomaly, Change, Events, Mined, Nearest, Occurrence, Scoring, Side, SourceLine, Transition,
};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

fn names(events: &Events) -> Vec<&str> {
    events.iter().map(|name| &**name).collect()
}

fn place_fields<M: SerializeMap>(map: &mut M, at: &Occurrence) -> Result<(), M::Error> {
    map.serialize_entry("node", &at.node.as_ref().map(Json))?;
    map.serialize_entry("time_ns", &nanos(at.times.map(|(from, _)| from)))?;
    map.serialize_entry("until_ns", &nanos(at.times.map(|(_, until)| until)))?;
    map.serialize_entry("index", &at.index)?;
    map.serialize_entry("input", &*at.input)?;
    where_known(map, "input_line", at.line)
}

impl Serialize for Json<&Occurrence> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        place_fields(&mut map, self.0)?;
        map.end()
    }
}

impl Serialize for Json<&Anomaly> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (anomaly, mut map) = (self.0, serializer.serialize_map(None)?);
        map.serialize_entry("kind", "sequence")?;
        map.serialize_entry("rank", &anomaly.rank)?;
        map.serialize_entry("score", &anomaly.score)?;
        map.serialize_entry("count", &anomaly.count)?;
        map.serialize_entry("events", &names(&anomaly.events))?;
        map.serialize_entry("flagged", &anomaly.flagged)?;
        where_known(&mut map, "mark", anomaly.is_bug.then_some("bug"))?;
        where_known(&mut map, "scores", Some(&anomaly.scores).filter(|all| !all.is_empty()))?;
        place_fields(&mut map, &anomaly.at)?;
        if let Some(why) = &anomaly.why {
            where_known(&mut map, "transition", why.transition.as_ref().map(Json))?;
            where_known(&mut map, "nearest", why.nearest.as_ref().map(Json))?;
            map.serialize_entry("lines", &list(&why.lines))?;
            where_known(
                &mut map,
                "occurrences",
                Some(list(&why.occurrences)).filter(|all| !all.is_empty()),
            )?;
        }
        map.end()
    }
}

impl Serialize for Json<&Transition> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Transition { after, event, count, of, usual } = self.0;
        let (after, event, (usual, usual_count)) = (names(after), &**event, (&*usual.0, usual.1));
        json!({ "after": after, "event": event, "count": count, "of": of, "usual": usual, "usual_count": usual_count })
            .serialize(serializer)
    }
}

impl Serialize for Json<&Nearest> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let diff = self.0.diff.iter().map(|(side, name)| match side {
            Side::Both => ["=", name],
            Side::Extra => ["+", name],
            Side::Missing => ["-", name],
        });
        json!({ "events": names(&self.0.events), "count": self.0.count, "diff": Vec::from_iter(diff) })
            .serialize(serializer)
    }
}

impl Serialize for Json<&SourceLine> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", &*self.0.event)?;
        origin_fields(&mut map, Some(&self.0.location), None)?;
        map.end()
    }
}

impl Serialize for Json<&Change> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (change, mut map) = (self.0, serializer.serialize_map(None)?);
        map.serialize_entry("kind", "change")?;
        place_fields(&mut map, &change.at)?;
        map.serialize_entry("sign", &names(&change.sign))?;
        for (key, (count, of)) in [("before", change.before), ("after", change.after)] {
            map.serialize_entry(key, &Object(vec![("count", count), ("of", of)]))?;
        }
        map.serialize_entry("events", &names(&change.typical.0))?;
        map.serialize_entry("count", &change.typical.1)?;
        map.serialize_entry("former", &Json(&change.former))?;
        map.serialize_entry("lines", &list(&change.lines))?;
        map.end()
    }
}

impl Serialize for Json<&Scoring> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Scoring { method, depth, svm, threshold }, mut map) =
            (self.0, serializer.serialize_map(None)?);
        map.serialize_entry("method", method)?;
        where_known(&mut map, "depth", *depth)?;
        where_known(&mut map, "nu", svm.map(|(nu, _)| nu))?;
        where_known(&mut map, "gamma", svm.map(|(_, gamma)| gamma))?;
        where_known(&mut map, "threshold", *threshold)?;
        map.end()
    }
}

pub fn mined_fields<M: SerializeMap>(map: &mut M, totals: &Mined) -> Result<(), M::Error> {
    map.serialize_entry("sequences", &totals.sequences)?;
    where_known(map, "distinct", totals.distinct)?;
    where_known(map, "flagged", totals.flagged)?;
    map.serialize_entry("set_aside", &totals.set_aside)?;
    map.serialize_entry("unfinished", &totals.unfinished)?;
    map.serialize_entry("harmless", &totals.harmless)?;
    where_known(map, "cut", totals.cut.as_ref())?;
    map.serialize_entry("methods", &list(&totals.scorings))?;
    let alphabet = Vec::from_iter(totals.alphabet.iter().map(|(name, number)| (&**name, number)));
    where_known(map, "alphabet", totals.distinct.map(|_| Object(alphabet)))
}
