//! The miner, driven with values.

mod changes;
mod cutting;
mod marks;
mod models;
mod scores;
mod why;

use motetrace_events::{
    Anomaly, Boot, Event, Gap, Item, Kind, Mining, Node, Output, Phase, Place, Point,
};
use motetrace_mine::{Basis, Collector, Extent, Marks, Model, Recipe, Settings, Study};
use std::time::Duration;

const ALL: Extent = Extent { top: 10, is_limit: false, all: true };

/// Each word is an event, a millisecond after the one before. `@2` goes on with node 2, and `.` is
/// a pause of 100 ms. An event's line is the length of its name.
fn outputs(trace: &str) -> Vec<Output> {
    let (mut node, mut time, mut outputs) = (1, Duration::ZERO, Vec::new());
    for word in trace.split_whitespace() {
        let kind = match (word, word.strip_prefix('@')) {
            (_, Some(id)) => {
                node = id.parse().unwrap();
                continue;
            }
            (".", _) => {
                time += Duration::from_millis(100);
                continue;
            }
            ("GAP", _) => Kind::Gap(Gap { until: None, lost: None, place: Place::Link }),
            ("BOOT", _) => {
                Kind::Boot(Boot { number: 1, inferred: false, firmware: None, causes: vec![] })
            }
            _ => Kind::Event(event(word)),
        };
        time += Duration::from_millis(1);
        let (node, time) = (Node::Id(node), Some(time));
        outputs.push(Output::Item(Item {
            node,
            time,
            error: None,
            late: false,
            recovered: 0,
            kind,
        }));
    }
    outputs
}

fn event(word: &str) -> Event {
    let phase = [('>', Phase::Enter), ('<', Phase::Exit)].into_iter();
    let phase = phase.filter(|(sign, _)| word.starts_with(*sign)).map(|it| it.1).next();
    let name = word.trim_start_matches(['>', '<']).to_owned();
    let location = Some(("main.c".into(), name.len() as u32));
    let point = Point { name, phase, location, ..Point::default() }.into();
    Event { point, values: Vec::new(), boot: None, cycles: None }
}

fn cut(how: &str) -> Recipe {
    Recipe { cut: Some(how.parse().unwrap()), ..Recipe::default() }
}

fn traced(trace: &str) -> Collector {
    let mut collector = Collector::default();
    outputs(trace).iter().for_each(|output| collector.take(output));
    collector
}

/// Adds a file with each line so many times.
fn with_lines(mut collector: Collector, lines: &[(usize, &str)]) -> Collector {
    collector.begin_file("file");
    let lines = lines.iter().flat_map(|&(count, line)| std::iter::repeat_n(line, count));
    (1..).zip(lines).for_each(|(number, line)| collector.sequence(number, line.split(' ')));
    collector
}

fn study(collector: Collector, recipe: Recipe) -> Study {
    Study::new("run", collector, recipe, &mut Vec::new()).unwrap()
}

fn of_lines(lines: &[(usize, &str)]) -> Study {
    study(with_lines(Collector::default(), lines), Recipe::default())
}

fn rank(study: &Study, settings: &Settings) -> Mining {
    study.rank(Basis::Themselves(settings), &Marks::default(), ALL, &mut Vec::new())
}

fn mine(trace: &str, recipe: Recipe) -> Mining {
    rank(&study(traced(trace), recipe), &Settings::default())
}

fn judge(model: &mut Model, lines: &[(usize, &str)]) -> Mining {
    let study = study(with_lines(model.collector(Vec::new()), lines), model.recipe());
    study.rank(Basis::Model(model), &Marks::default(), ALL, &mut Vec::new())
}

fn spelt(anomaly: &Anomaly) -> String {
    anomaly.events.join(" ")
}

/// Each distinct sequence with its count, in the order in which they first came.
fn listing(mining: &Mining) -> Vec<String> {
    let mut all = Vec::from_iter(&mining.anomalies);
    all.sort_by_key(|it| (it.at.times, it.at.index));
    all.iter().map(|it| format!("{}x {}", it.count, spelt(it))).collect()
}

/// Sequences of 3 to 11 events out of `symbols`, of which the first are commoner.
fn random_lines(seed: u64, count: usize, symbols: u8) -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut line = || {
        let events = (0..rng.usize(3..12)).map(|_| rng.u8(1..=symbols).min(rng.u8(1..=symbols)));
        Vec::from_iter(events.map(|event| event.to_string())).join(" ")
    };
    (0..count).map(|_| line()).collect()
}

fn once_each(lines: &[String]) -> Vec<(usize, &str)> {
    lines.iter().map(|line| (1, &**line)).collect()
}
