//! Gives alarms, anomalies and changes of behaviour one shape, which `page/findings.js` shows.

use crate::recording::{Moment, Recording, Spot};
use crate::rows::nanos;
use crate::words::{self, counted};
use motetrace_events::{
    Alarm, Anomaly, Change, Events, Item, Kind, Mining, Nearest, Occurrence, Side, SourceLine,
};
use serde::Serialize;

/// `mine --all` can list any number.
pub const MAX_ANOMALIES: usize = 500;
/// Of one sequence.
const MAX_EVENTS: usize = 400;

#[derive(Serialize)]
pub struct Finding {
    /// `alarm`, `doubt` (an alarm that is not certain), `flagged`, `ranked` or `change`.
    pub role: &'static str,
    /// The name of its check.
    pub check: Option<String>,
    pub title: String,
    pub text: String,
    pub at: Site,
    /// Each with its label.
    facts: Vec<(String, String)>,
    /// Its events, each with `+` if a normal sequence lacks it, or with `-` if only that has it.
    sequence: Vec<(&'static str, String)>,
    /// The events that led to it, or its other occurrences.
    related: Vec<Site>,
    pub lines: Vec<Line>,
}

/// A place in a run.
#[derive(Serialize)]
pub struct Site {
    pub text: String,
    pub spot: Option<Spot>,
}

/// A place in a source file.
#[derive(PartialEq, Serialize)]
pub struct Line {
    pub name: String,
    pub location: (String, u32),
}

fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { counted(count, "time") }
}

/// The alarms in the order in which they came, then the changes, then the anomalies by rank.
pub fn all(recording: &Recording, mining: Option<&Mining>) -> Vec<Finding> {
    let alarms = recording.alarms.iter().map(|(run, at, it)| alarm(recording, *run, *at, it));
    let changes = mining.iter().flat_map(|it| &it.changes).take(MAX_ANOMALIES);
    let anomalies = mining.iter().flat_map(|it| &it.anomalies).take(MAX_ANOMALIES);
    alarms
        .chain(changes.map(|it| change(recording, it)))
        .chain(anomalies.map(|it| anomaly(recording, it)))
        .collect()
}

fn line_of(item: &Item) -> Option<Line> {
    let Kind::Event(event) = &item.kind else { return None };
    Some(Line { name: event.point.name.clone(), location: event.point.location.clone()? })
}

fn alarm(recording: &Recording, run: usize, moment: Moment, alarm: &Alarm) -> Finding {
    let keys = alarm.keys.iter().map(|(key, value)| format!(" {key}={value}"));
    let values = alarm.values.iter().map(|(name, value)| {
        (name.clone(), value.as_ref().map_or("undefined".into(), ToString::to_string))
    });
    let doubt = alarm.doubt.iter().map(|doubt| ("uncertain".into(), doubt.text.clone()));
    let items = alarm.events.iter().chain(alarm.doubt.iter().flat_map(|doubt| &doubt.items));
    let related = Vec::from_iter(items.map(|item| {
        let (node, what) = (&item.node, words::item(item));
        match item.time {
            Some(time) => Site {
                text: format!("{}  node {node}  {what}", words::time(time)),
                spot: recording
                    .spot(run, Some(node), Moment { time: item.time, ..moment })
                    .map(|spot| spot.naming(item)),
            },
            None => Site { text: format!("node {node}  {what}"), spot: None },
        }
    }));
    // The latest event first, since the firmware is more often at fault than the script.
    let mut lines = Vec::new();
    let script = Line { name: alarm.name.clone(), location: alarm.location.clone() };
    for line in alarm.events.iter().rev().filter_map(line_of).chain([script]) {
        lines.extend((!lines.contains(&line)).then_some(line));
    }
    let node = alarm.node.as_ref();
    // It reaches back to its latest event, which for a timer is well before it.
    let cause = related.get(alarm.events.len().wrapping_sub(1)).and_then(|it| it.spot.clone());
    let spot = recording.spot(run, node, moment).map(|spot| match cause {
        Some(cause) if cause.from <= spot.to => Spot { lane: spot.lane, to: spot.to, ..cause },
        _ => spot,
    });
    let beyond = spot.is_none().then(|| ("place".into(), "not on this report's timeline".into()));
    Finding {
        role: if alarm.doubt.is_none() { "alarm" } else { "doubt" },
        check: Some(alarm.name.clone()),
        title: format!("{}{}", alarm.name, String::from_iter(keys)),
        text: alarm.reasons.join("; "),
        at: Site { text: recording.describe(run, node, moment), spot },
        facts: values.chain(doubt).chain(beyond).collect(),
        sequence: Vec::new(),
        related,
        lines,
    }
}

fn site(recording: &Recording, at: &Occurrence) -> Site {
    let Some(node) = &at.node else {
        return Site { text: format!("{}:{}", at.input, at.line.unwrap_or(at.index)), spot: None };
    };
    let Some((first, last)) = at.times else {
        return Site { text: format!("node {node}, sequence {}", at.index), spot: None };
    };
    let moment = Moment { time: Some(first), number: 0 };
    let run = recording.runs.iter().position(|run| *run.name == *at.input).unwrap_or_default();
    let spot = recording.spot(run, Some(node), moment).map(|it| Spot { to: nanos(last), ..it });
    Site { text: recording.describe(run, Some(node), moment), spot }
}

fn sequence(events: &Events, nearest: Option<&Nearest>) -> Vec<(&'static str, String)> {
    let sign = |side: &Side| match side {
        Side::Both => "",
        Side::Extra => "+",
        Side::Missing => "-",
    };
    let mut all: Vec<_> = match nearest {
        Some(it) => it.diff.iter().map(|(side, name)| (sign(side), name.to_string())).collect(),
        None => events.iter().map(|name| ("", name.to_string())).collect(),
    };
    // What is left out comes first from before the first difference.
    let same = all.iter().position(|(sign, _)| !sign.is_empty()).unwrap_or(0);
    if let skipped @ 2.. = all.len().saturating_sub(MAX_EVENTS).min(same.saturating_sub(8)) {
        all.splice(..skipped, [("", format!("… {skipped} more …"))]);
    }
    if let more @ 2.. = all.len().saturating_sub(MAX_EVENTS) {
        all.splice(MAX_EVENTS.., [("", format!("… {more} more …"))]);
    }
    all
}

fn lines(lines: &[SourceLine]) -> Vec<Line> {
    let line = |it: &SourceLine| Line { name: it.event.to_string(), location: it.location.clone() };
    lines.iter().map(line).collect()
}

fn anomaly(recording: &Recording, anomaly: &Anomaly) -> Finding {
    let why = anomaly.why.as_deref().cloned().unwrap_or_default();
    let seen = format!("seen {}", times(anomaly.count));
    let step = why.transition.iter().map(|step| {
        let (after, event, usual) = (step.after.join(" "), &step.event, &step.usual.0);
        let (count, of) = (words::number(step.count), counted(step.of, "time"));
        ("unusual".into(), format!("{after} → {event}, {count} in {of}; usually {usual}"))
    });
    let nearest = why.nearest.iter().map(|nearest| {
        ("compared with".into(), format!("a sequence seen {}", times(nearest.count)))
    });
    let differing = why.nearest.iter().flat_map(|it| &it.diff).filter(|it| it.0 != Side::Both);
    let stretches = Vec::from_iter(differing);
    let differences = stretches.chunk_by(|a, b| a.0 == b.0).take(2).map(|stretch| {
        let names = Vec::from_iter(stretch.iter().take(4).map(|(_, name)| &**name)).join(" ");
        let word = if stretch[0].0 == Side::Extra { "has an extra" } else { "lacks" };
        format!("; {word} {names}{}", if stretch.len() > 4 { " …" } else { "" })
    });
    let bug = if anomaly.is_bug { " (marked as a bug)" } else { "" };
    let others = why.occurrences.iter().filter(|it| **it != anomaly.at);
    let score = ("score".into(), format!("{:.4}", anomaly.score));
    Finding {
        role: if anomaly.flagged || anomaly.is_bug { "flagged" } else { "ranked" },
        check: None,
        title: format!("rank {}{bug}", anomaly.rank.unwrap_or_default()),
        text: seen + &String::from_iter(differences),
        at: site(recording, &anomaly.at),
        facts: [score].into_iter().chain(step).chain(nearest).collect(),
        sequence: sequence(&anomaly.events, why.nearest.as_ref()),
        related: others.map(|at| site(recording, at)).collect(),
        lines: lines(&why.lines),
    }
}

fn change(recording: &Recording, change: &Change) -> Finding {
    let Change { at, sign, before, after, typical, former, .. } = change;
    let sign = match &sign[..] {
        [first, second] => format!("{first} → {second}"),
        _ if u128::from(before.0) * u128::from(after.1)
            < u128::from(after.0) * u128::from(before.1) =>
        {
            "the new sequence".into()
        }
        _ => "the old sequence".into(),
    };
    let [before, after] = [before, after]
        .map(|(some, all)| format!("{} of {}", words::number(*some), words::number(*all)));
    let (new, old) = (times(typical.1), times(former.count));
    Finding {
        role: "change",
        check: None,
        title: "change of behaviour".into(),
        text: format!("{sign} is in {before} sequences before, and in {after} from then on"),
        at: site(recording, at),
        facts: vec![(
            "compared".into(),
            format!("a new one seen {new}, with an old one seen {old}"),
        )],
        sequence: sequence(&typical.0, Some(former)),
        related: Vec::new(),
        lines: lines(&change.lines),
    }
}
