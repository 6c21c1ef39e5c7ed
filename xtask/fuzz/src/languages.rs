//! The texts that say what to do with a run. Each that is accepted is put to work on a small one.

use crate::{accepted, back_ends, files};
use motetrace_bridge::Options;
use motetrace_check::{Files, Script};
use motetrace_events::{Output, Summary};
use motetrace_formats::filter::Filter;
use motetrace_lts::{Encoding, Equivalence, Follower, Following, Memory};
use motetrace_mine::{Basis, Collector, Marks, Model, Recipe, Study, Watch};
use motetrace_pipeline::Bounds;
use motetrace_stats::Baseline;
use motetrace_text::decode;
use std::sync::LazyLock;

/// Between a MEDL, a PEDL and a SADL file, and between options.
pub const NEXT: &str = "\n----\n";

static RUN: LazyLock<Vec<Output>> = LazyLock::new(|| {
    files::read(include_bytes!("../seeds/run.csv"), Options::default(), Bounds::default()).0
});

pub fn script(bytes: &[u8]) -> bool {
    let text = decode(bytes);
    let source = |text: &str| motetrace_check::Source { name: "script".into(), text: text.into() };
    let mut parts = text.split(NEXT).map(source);
    let (medl, pedl, sadl) = (parts.next().unwrap_or_default(), parts.next(), parts.next());
    let constants = parts.map(|part| part.text).collect();
    let Some(script) = accepted(Script::new(Files { medl, pedl, sadl, constants })) else {
        return false;
    };
    drop((script.warnings(), script.probes()));
    back_ends::check(script, &RUN);
    true
}

pub fn transition_system(bytes: &[u8]) -> bool {
    let source = |text| motetrace_lts::Source { name: "model".into(), text };
    let import = |_: &str| Ok(source("des (0,1,2)\n(0,a,1)\n".into()));
    let model = accepted(motetrace_lts::Model::read(source(decode(bytes)), &[], &import));
    let system = model.and_then(|model| accepted(model.system_with_claims(None, Memory(1 << 18))));
    let Some(system) = system else { return false };
    accepted(motetrace_lts::check(&system, &Default::default()));
    if let Some(mut follower) = accepted(Follower::new(&system, Following::default())) {
        let mut found = Vec::new();
        RUN.iter().for_each(|output| follower.take(output, &mut found));
        follower.finish(&mut found);
        back_ends::print(&found);
    }
    if let Some(graph) = accepted(system.graph()) {
        drop((graph.to_aut(), graph.to_dot(), graph.slices(Encoding::Binary)));
        use Equivalence::{Branching, Strong, Trace, Weak, WeakTrace};
        for by in [Strong, Branching, Weak, Trace, WeakTrace] {
            let comparison = graph.reduce(by).and_then(|reduced| graph.compare(&reduced, by));
            assert!(accepted(comparison).is_none_or(|it| it.is_equivalent), "{by:?}");
        }
    }
    true
}

/// `--pattern`, `--layout`, `--since`, `--name` and `--cut`.
pub fn options(bytes: &[u8]) -> bool {
    let text = decode(bytes);
    let mut words = text.split(NEXT).map(String::from);
    let [pattern, layout, since, name, cut] = [(); 5].map(|()| words.next().unwrap_or_default());
    accepted(Filter::new(&[], &[name]));
    let recipe = Recipe { cut: accepted(cut.parse()), ..Recipe::default() };
    study(Collector::default(), recipe);
    let options = Options { patterns: vec![pattern], layouts: vec![layout], ..Options::default() };
    let bounds = Bounds { since: accepted(since.parse()), until: None };
    files::read(b"1700000001.5;m3-2;new parent 7\n", options.clone(), bounds);
    let packet = motetrace_formats::tinyos::enframe(crate::seeds::ACTIVE_MESSAGE);
    back_ends::feed(&files::read(&packet, options, Bounds::default()).0, &Summary::default())
}

fn study(mut collector: Collector, recipe: Recipe) -> Option<Study> {
    RUN.iter().for_each(|output| collector.take(output));
    accepted(Study::new("run", collector, recipe, &mut Vec::new()))
}

pub fn model(bytes: &[u8]) -> bool {
    let Some(mut model) = accepted(Model::read("model", &decode(bytes), &mut Vec::new())) else {
        return false;
    };
    if let Some(study) = study(model.collector(Vec::new()), model.recipe()) {
        back_ends::rank(&study, Basis::Model(&mut model), &Marks::default());
    }
    if let Some(mut watch) = accepted(Watch::new(model, &Marks::default())) {
        RUN.iter().for_each(|output| watch.take(output, &mut Vec::new()));
        watch.finish(&mut Vec::new());
    }
    true
}

pub fn marks(bytes: &[u8]) -> bool {
    let Some(marks) = accepted(Marks::read("marks", &decode(bytes))) else { return false };
    let recipe = Recipe { cut_of_marks: marks.cut(), ..Recipe::default() };
    if let Some(study) = study(Collector::default(), recipe) {
        back_ends::rank(&study, Basis::Themselves(&Default::default()), &marks);
    }
    true
}

pub fn baseline(bytes: &[u8]) -> bool {
    let baseline = accepted(Baseline::read("baseline", &decode(bytes)).map(|read| read.0));
    baseline.map(|it| it.compare(&it.0[it.0.len() / 2..], 0.1).verdict()).is_some()
}
