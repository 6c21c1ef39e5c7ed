//! Drives the checker with values: scripts as text, and traces as lists of items.

mod language;
mod mistakes;
mod naive;
mod progress;
mod properties;
mod random;
mod verdicts;

use motetrace_check::{Checker, Files, Script, Settings, Source};
use motetrace_events::*;
use std::sync::Arc;
use std::time::Duration;

fn source(name: &str, text: &str) -> Source {
    Source { name: name.into(), text: text.into() }
}

fn files(medl: &str) -> Files {
    Files { medl: source("t.medl", medl), ..Files::default() }
}

fn ms(time: i64) -> Duration {
    Duration::from_millis(time as u64)
}

fn item(node: u16, time: i64, error: i64, kind: Kind) -> Output {
    let (time, error) = (Some(ms(time)), Some(ms(error)));
    Output::Item(Item { node: Node::Id(node), time, error, late: false, recovered: 0, kind })
}

/// Times are in milliseconds. The words of a step are `TIME[~ERROR][@NODE]` and then one of
/// `NAME [FIELD=VALUE]...`, `>SPAN`, `<SPAN`, `"TEXT`, `gap UNTIL`, `gap ?`, `heard`, `tick` and `end`.
fn step(text: &str) -> Output {
    let words = Vec::from_iter(text.split_whitespace());
    let (when, node) = words[0].split_once('@').unwrap_or((words[0], "0"));
    let (time, error) = when.split_once('~').unwrap_or((when, "0"));
    let (node, time, error) =
        (node.parse().unwrap(), time.parse().unwrap(), error.parse().unwrap());
    let kind = match words[1] {
        "tick" | "end" => {
            return Output::Progress(Progress::Tick { now: ms(time), released: ms(time) });
        }
        "heard" => {
            return Output::Progress(Progress::Heard {
                node: Node::Id(node),
                time: ms(time),
                error: ms(error),
            });
        }
        "gap" => {
            let until = words[2].parse().ok().map(ms);
            Kind::Gap(Gap { until, lost: until.map(|_| 1), place: Place::Link })
        }
        name if name.starts_with('"') => {
            Kind::Text(Text { text: words[1..].join(" ")[1..].into(), ..Text::default() })
        }
        name => {
            let phase = [('>', Phase::Enter), ('<', Phase::Exit)]
                .into_iter()
                .find(|it| name.starts_with(it.0));
            let fields = words[2..].iter().map(|field| field.split_once('=').unwrap());
            let (arguments, values) =
                fields.map(|(name, value)| (name.to_owned(), Value::of_text(value))).unzip();
            let name = name.trim_start_matches(['<', '>']).into();
            let point = Point { name, arguments, phase: phase.map(|it| it.1), ..Point::default() };
            Kind::Event(Event { point: Arc::new(point), values, boot: None, cycles: None })
        }
    };
    item(node, time, error, kind)
}

fn steps(trace: &str) -> Vec<Output> {
    trace.split(';').filter(|text| !text.trim().is_empty()).map(step).collect()
}

fn preamble(is_log: bool) -> Vec<Output> {
    let facts =
        [Fact::Run(Beginning { is_log, ..Beginning::default() }), Fact::Unit(Unit::Time(ms(1)))];
    facts.map(Output::Fact).into()
}

#[derive(Debug)]
struct Outcome {
    alarms: Vec<Alarm>,
    notices: Vec<Notice>,
    requests: Vec<Request>,
    report: Option<Report>,
}

impl Outcome {
    fn of(files: Files, settings: Settings, outputs: impl IntoIterator<Item = Output>) -> Self {
        let text = files.medl.text.clone();
        let script = Script::new(files).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let (mut notices, mut found, mut alarms) = (script.warnings(), Vec::new(), Vec::new());
        let mut checker = Checker::new(script, settings);
        outputs.into_iter().for_each(|output| checker.take(&output, &mut found));
        let report = checker.finish(&mut found);
        for output in found {
            match output {
                Output::Alarm(alarm) => alarms.push(*alarm),
                Output::Notice(notice) => notices.push(notice),
                other => panic!("{other:?}"),
            }
        }
        Self { alarms, notices, requests: checker.requests(), report }
    }

    fn report(&self) -> &Report {
        self.report.as_ref().unwrap_or_else(|| panic!("{:?}", self.notices))
    }

    fn verdict(&self) -> Verdict {
        self.report().verdict()
    }

    /// Each as `NAME[KEYS] TIME[@NODE]`, with `?` if it is uncertain.
    fn told(&self) -> String {
        Vec::from_iter(self.alarms.iter().map(brief)).join("; ")
    }

    fn variable(&self, name: &str) -> String {
        let variable = self.report().variables.iter().find(|it| it.name == name).unwrap();
        let values =
            variable.values.iter().map(|(key, value)| format!("{key}:{}", plain(value.as_ref())));
        Vec::from_iter(values).join(" ").trim_start_matches(':').into()
    }
}

fn plain(value: Option<&Value>) -> String {
    match value {
        None => "U".into(),
        Some(Value::Integer(value)) => value.to_string(),
        Some(Value::F64(value)) => value.to_string(),
        Some(Value::Bool(value)) => value.to_string(),
        Some(Value::Text(value)) => value.to_string(),
        Some(other) => format!("{other:?}"),
    }
}

fn brief(alarm: &Alarm) -> String {
    let keys =
        String::from_iter(alarm.keys.iter().map(|(_, key)| format!("[{}]", plain(Some(key)))));
    let node =
        alarm.node.as_ref().filter(|node| **node != Node::Id(0)).map(|node| format!("@{node}"));
    let mark = match alarm.standing {
        Standing::New if alarm.doubt.is_some() => "?",
        Standing::New => "",
        Standing::Confirmed => " confirmed",
        Standing::Withdrawn => " withdrawn",
    };
    format!(
        "{}{keys} {}{}{mark}",
        alarm.name,
        alarm.time.unwrap().as_millis(),
        node.unwrap_or_default()
    )
}

fn check_log(files: Files, outputs: Vec<Output>) -> Outcome {
    let is_inexact = |output: &Output| matches!(output, Output::Item(item) if item.error != Some(Duration::ZERO) || matches!(item.kind, Kind::Gap(_)));
    let inexact = outputs.iter().any(is_inexact).then_some(Output::Fact(Fact::Inexact));
    Outcome::of(
        files,
        Settings::default(),
        preamble(true).into_iter().chain(inexact).chain(outputs),
    )
}

fn check(medl: &str, trace: &str) -> Outcome {
    check_log(files(medl), steps(trace))
}

fn alarms(medl: &str, trace: &str) -> String {
    check(medl, trace).told()
}
