//! Random scripts on random traces. `MOTETRACE_SEEDS=0..100000` runs other seeds.

use crate::naive::Naive;
use crate::random::{self, NODES, Record, Scope, Script};
use crate::{Outcome, check_log, files, plain, steps};
use fastrand::Rng;
use motetrace_events::{Alarm, Node, Value};
use std::ops::Range;

fn seeds(count: u64) -> Range<u64> {
    let given = std::env::var("MOTETRACE_SEEDS").ok();
    let ends = given.as_deref().and_then(|given| given.split_once(".."));
    ends.map_or(0..count, |(first, end)| first.parse().unwrap()..end.parse().unwrap())
}

fn written(trace: &[Record]) -> Vec<String> {
    trace
        .iter()
        .map(|Record { time, node, name, field }| format!("{time}@{node} {name} x={field}"))
        .collect()
}

fn run(script: &Script, trace: &[String], end: i64) -> Outcome {
    check_log(files(&script.to_string()), steps(&format!("{}; {end} end", trace.join("; "))))
}

/// A script may be refused, but only for a cycle in which no time passes.
fn case(seed: u64, is_wild: bool) -> Option<(Rng, Script, Vec<Record>)> {
    let mut rng = Rng::with_seed(seed);
    let (script, trace) = (Script::random(&mut rng, is_wild), random::trace(&mut rng));
    let refusal = motetrace_check::Script::new(files(&script.to_string())).err();
    assert!(
        refusal.iter().all(|it| it.to_string().contains("with no time between")),
        "{refusal:?}"
    );
    refusal.is_none().then_some((rng, script, trace))
}

/// The definition, its instance and the time.
fn place(script: &Script, alarm: &Alarm) -> (usize, i64, i64) {
    let number: usize = alarm.name[1..].parse().unwrap();
    let instance = match (script.events[number].0, &alarm.node, alarm.keys.first()) {
        (Scope::Node, Some(Node::Id(node)), _) => i64::from(*node),
        (Scope::Key, _, Some((_, Value::Integer(key)))) => *key as i64,
        _ => 0,
    };
    (number, instance, alarm.time.unwrap().as_millis() as i64)
}

#[test]
fn the_engine_agrees_with_a_naive_interpreter() {
    let mut alarms = 0;
    for seed in seeds(400) {
        let Some((mut rng, script, trace)) = case(seed, false) else { continue };
        let end = trace.last().map_or(0, |record| record.time) + rng.i64(0..20);
        let outcome = run(&script, &written(&trace), end);
        let context = format!("seed {seed}\n{script}{}; {end} end", written(&trace).join("; "));
        let Some(mut naive) = Naive::run(&script, &trace, end) else {
            assert!(outcome.report.is_none(), "{context}");
            continue;
        };
        let mut found = Vec::from_iter(outcome.alarms.iter().map(|alarm| place(&script, alarm)));
        found.sort();
        naive.alarms.sort();
        assert_eq!(found, naive.alarms, "{context}");
        let last = naive.global_variable().map(|value| Value::Integer(value.into()));
        assert_eq!(outcome.variable("v0"), plain(last.as_ref()), "{context}");
        assert!(
            outcome.report().checks.iter().all(|it| it.uncertain == 0 && it.hidden.is_none()),
            "{context}"
        );
        alarms += found.len();
    }
    assert!(alarms > 500, "only {alarms} alarms were compared");
}

/// What a host could make of the trace: some records are in gaps, and the times are off.
fn observed(trace: &[Record], rng: &mut Rng, error: i64, loss: f64) -> Vec<String> {
    let mut rows = Vec::new();
    for node in 0..NODES {
        let error = if rng.u8(..4) == 0 { 0 } else { error };
        let (mut last, mut lost) = (0, None::<(i64, i64)>);
        let own = trace.iter().filter(|record| record.node == node);
        for record in own.map(Some).chain([None]) {
            let time = record.map(|record| (record.time + rng.i64(-error..=error)).max(last));
            if let Some(time) = time.filter(|_| rng.f64() < loss) {
                lost = Some((
                    lost.map_or(time, |(from, _)| from),
                    lost.map_or(time, |(_, until)| until.max(time)),
                ));
                last = time;
                continue;
            }
            if let Some((from, until)) = lost.take() {
                let since = rows
                    .last()
                    .filter(|(_, other, _)| *other == node)
                    .map_or(0, |(time, ..)| *time);
                let (from, until) = if rng.bool() {
                    (from, until.to_string())
                } else {
                    (since, time.map_or("?".into(), |it| it.to_string()))
                };
                rows.push((from, node, format!("{from}~{error}@{node} gap {until}")));
            }
            if let Some((time, Record { name, field, .. })) = time.zip(record) {
                rows.push((time, node, format!("{time}~{error}@{node} {name} x={field}")));
                last = time;
            }
        }
    }
    rows.sort_by_key(|(time, node, _)| (*time, *node));
    rows.into_iter().map(|(.., row)| row).collect()
}

#[test]
fn no_certain_verdict_is_contradicted_by_the_full_trace() {
    let (mut certain, mut holding, mut wrong) = (0, 0, 0);
    for seed in seeds(3000) {
        let Some((mut rng, script, trace)) = case(seed, seed % 2 == 1) else { continue };
        let (error, loss) = [(0, 0.15), (1, 0.0), (3, 0.0), (2, 0.08)][rng.usize(..4)];
        let (seen, end) =
            (observed(&trace, &mut rng, error, loss), trace.last().map_or(0, |it| it.time) + 40);
        let (truth, outcome) =
            (run(&script, &written(&trace), end + error), run(&script, &seen, end));
        let (Some(_), Some(report)) = (&truth.report, &outcome.report) else { continue };
        let context = format!(
            "seed {seed}\n{script}true: {}\nseen: {}; {end} end\ntrue: {}\nseen: {}",
            written(&trace).join("; "),
            seen.join("; "),
            truth.told(),
            outcome.told()
        );
        let is_in = |other: &Outcome, alarm: &Alarm| {
            let (number, instance, time) = place(&script, alarm);
            other
                .alarms
                .iter()
                .map(|it| place(&script, it))
                .any(|it| (it.0, it.1) == (number, instance) && (it.2 - time).abs() <= error)
        };
        for alarm in &outcome.alarms {
            assert!(
                alarm.doubt.is_some() || is_in(&truth, alarm),
                "{} is false: {context}",
                crate::brief(alarm)
            );
            certain += usize::from(alarm.doubt.is_none());
            wrong += usize::from(!is_in(&truth, alarm));
        }
        for check in
            report.checks.iter().filter(|check| check.hidden.is_none() && check.uncertain == 0)
        {
            let own = truth
                .alarms
                .iter()
                .filter(|alarm| alarm.name == check.name && place(&script, alarm).2 < end - error);
            own.for_each(|alarm| {
                assert!(is_in(&outcome, alarm), "{} is hidden: {context}", crate::brief(alarm))
            });
            holding += usize::from(check.certain == 0);
        }
    }
    assert!(
        certain > 3000 && holding > 300 && wrong > 200,
        "too few cases: {certain}, {holding}, {wrong}"
    );
}
