//! Gives a run to every view and back end.

use crate::accepted;
use motetrace_check::{Checker, Files, Script, Settings, Source};
use motetrace_events::{Mining, Node, Output, Report, Summary};
use motetrace_export::Format;
use motetrace_formats::{jsonl, listing::Listing};
use motetrace_mine::{Basis, Collector, Extent, Marks, Recipe, Study};
use motetrace_pipeline::View;
use motetrace_report::{Recording, Results};
use motetrace_stats::{Flow, Flows, Points};
use std::io::{self, sink};
use std::time::Duration;

/// It has no timer that repeats, which would take as long as the run's times say.
const SCRIPT: &str = "
    alarm irregular[i] = period(send[i], 2s, 50ms);
    alarm lost[i, seq] = deadline(send[i](seq), arrive[0](origin = i, seq), 5s, 1s);";

/// Keeps a run's outputs.
#[derive(Default)]
pub struct Kept(pub Vec<Output>);

impl View for Kept {
    fn show(&mut self, output: &Output) -> io::Result<()> {
        self.0.push(output.clone());
        Ok(())
    }
}

/// Says whether the run has any item.
pub fn feed(outputs: &[Output], summary: &Summary) -> bool {
    let medl = Source { name: "script".into(), text: SCRIPT.into() };
    let report = check(Script::new(Files { medl, ..Files::default() }).unwrap(), outputs);
    print(outputs);
    Listing::new(true).summary(&mut sink(), summary).unwrap();
    jsonl::summary(&mut sink(), summary, report.as_ref(), None).unwrap();
    count(outputs);
    for format in [Format::Perfetto, Format::Jsonl, Format::Csv] {
        accepted(export(format, outputs, summary));
    }
    let (mut collector, mut recording) = (Collector::default(), Recording::new(1000));
    for output in outputs {
        collector.take(output);
        recording.take(output, true);
    }
    let mining = accepted(Study::new("run", collector, Recipe::default(), &mut Vec::new()))
        .map(|study| rank(&study, Basis::Themselves(&Default::default()), &Marks::default()));
    let results = Results { summary, check: report.as_ref(), mining: mining.as_ref() };
    recording.page(results, &mut |_| Vec::new());
    outputs.iter().any(|output| matches!(output, Output::Item(_)))
}

pub fn check(script: Script, outputs: &[Output]) -> Option<Report> {
    let (mut checker, mut found) = (Checker::new(script, Settings::default()), Vec::new());
    outputs.iter().for_each(|output| checker.take(output, &mut found));
    let report = checker.finish(&mut found);
    print(&found);
    report.inspect(|report| Listing::new(true).report(&mut sink(), report).unwrap())
}

pub fn rank(study: &Study, basis: Basis, marks: &Marks) -> Mining {
    let extent = Extent { top: 3, is_limit: true, all: false };
    let (mining, mut listing) =
        (study.rank(basis, marks, extent, &mut Vec::new()), Listing::new(true));
    mining.anomalies.iter().for_each(|it| listing.anomaly(&mut sink(), it, true).unwrap());
    mining.changes.iter().for_each(|it| listing.change(&mut sink(), it, true).unwrap());
    mining
}

pub fn print(outputs: &[Output]) {
    let (mut listing, to) = (Listing::new(true), &mut sink());
    for output in outputs {
        match output {
            Output::Item(item) => listing.item(to, item).and(jsonl::item(to, item)).unwrap(),
            Output::Alarm(alarm) => listing.alarm(to, alarm).and(jsonl::alarm(to, alarm)).unwrap(),
            _ => {}
        }
    }
}

fn count(outputs: &[Output]) {
    let (fields, timeout) = (vec!["origin".into(), "seq".into()], Duration::from_secs(5));
    let mut flows = Flows::new(Flow { fields, sink: Node::Id(0), timeout, modulus: None });
    let (mut points, mut lost) = (Points::default(), Vec::new());
    for output in outputs {
        points.take(output);
        flows.take(output, &mut lost);
    }
    points.end_run();
    flows.end_run(&mut lost);
    drop((points.rows(), flows.origins(), flows.notices()));
}

fn export(
    format: Format,
    outputs: &[Output],
    summary: &Summary,
) -> Result<(), motetrace_export::Error> {
    let mut nowhere = sink();
    let mut writer = format.writer(&mut nowhere, tempfile::tempfile)?;
    for output in outputs {
        match output {
            Output::Item(item) => writer.item(item)?,
            Output::Fact(fact) => writer.fact(fact),
            Output::Progress(progress) => writer.progress(progress),
            _ => {}
        }
    }
    writer.finish(summary, None).map(drop)
}
