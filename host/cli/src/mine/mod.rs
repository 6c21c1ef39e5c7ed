mod files;
mod for_report;
mod live;
mod marking;
mod meter;
mod options;
mod training;

pub use for_report::ReportMining;
pub use live::LiveMining;

use crate::options::{Decoding, OutputFormat, Showing};
use crate::printer::{Printer, notice};
use crate::reporting::{self, Reporting};
use crate::window::Narrowing;
use anyhow::ensure;
use files::{check_inputs, check_output, is_vectors};
use marking::{Marking, Outcome};
use meter::Meter;
use motetrace_events::{Mining, Severity};
use motetrace_formats::filter::Filter;
use motetrace_mine::{Basis, Extent, Marks, Model, Observer, Recipe};
use motetrace_pipeline::Onlooker;
use motetrace_pipeline::mining::{self, Inputs};
use motetrace_pipeline::report::Results;
use motetrace_pipeline::{Error, View};
use options::{Scoring, Sequences};
use std::path::PathBuf;
use std::process::ExitCode;

const TOP: usize = 10;
/// In text; JSONL has all.
const SHOWN_CHANGES: usize = 3;

/// Rank a run's sequences of events by how unusual they are, and say why
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  motetrace mine run.mcap\n  \
    motetrace mine run.mcap --harmless 1,2\n  \
    motetrace mine --train good.mcap --save-model good.json")]
#[command(mut_arg("nodes", |nodes| nodes.help("Mine only these nodes")))]
#[command(mut_arg("names", |names| names.help("Keep only events with these names, in which * stands for anything")))]
pub struct Arguments {
    /// Captures, logs or files of sequences, gzipped or not, or - for standard input
    #[arg(value_name = "INPUT", required_unless_present = "save_model")]
    inputs: Vec<PathBuf>,
    /// Learn from a good run, and flag what is unlike it; may be given several times
    #[arg(long, value_name = "INPUT")]
    train: Vec<PathBuf>,
    /// Save what was learnt, for --model and for `capture --mine`
    #[arg(long, value_name = "FILE", requires = "train")]
    save_model: Option<PathBuf>,
    /// Flag by a saved model, which also says how sequences are made and scored
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["train", "cut", "ignore", "collapse", "merge", "names", "methods", "depths", "nu", "gamma"])]
    model: Option<PathBuf>,
    /// List and explain so many [default: 10; a model lists all that it flags]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// List every distinct sequence
    #[arg(long)]
    all: bool,
    /// Exit with status 1 if a model flags anything
    #[arg(long, requires = "inputs")]
    fail_on_anomaly: bool,
    /// Also write each sequence's vPST vector, in LIBSVM's format; the default depth is then 2
    #[arg(long, value_name = "FILE", requires = "inputs")]
    vectors: Option<PathBuf>,
    /// Firmware whose table the input does not hold
    #[arg(long = "elf", value_name = "ELF")]
    elfs: Vec<PathBuf>,
    #[command(flatten)]
    sequences: Sequences,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    marking: Marking,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    decoding: Decoding,
}

impl Arguments {
    /// What is wrong with them, before any work is done.
    fn check(&self) -> anyhow::Result<()> {
        let (settings, is_trained) =
            (self.scoring.settings(), !self.train.is_empty() || self.model.is_some());
        ensure!(
            settings.nu.or(settings.gamma).is_none() || settings.uses_svm(is_trained),
            "--nu and --gamma are for the SVM\n  help: pass --method svm too"
        );
        ensure!(
            settings.depths.is_empty() || settings.uses_depth() || self.vectors.is_some(),
            "the method order has no depth\n  help: leave out --depth, or add a method, as in --method order,svm"
        );
        ensure!(
            is_trained || !self.fail_on_anomaly,
            "only a model flags sequences\n  help: pass --train or --model too"
        );
        let read = self.inputs.iter().chain(&self.train).chain(&self.model);
        check_inputs(read, self.marking.interactive)?;
        ensure!(
            !self.inputs.is_empty() || self.narrowing.bounds().is_all(),
            "--since and --until narrow the INPUT, and not the good run\n  help: make a part of that with `motetrace cut`"
        );
        self.vectors.iter().try_for_each(|path| check_output("--vectors", path, is_vectors))?;
        self.save_model
            .iter()
            .try_for_each(|path| check_output("--save-model", path, mining::is_model))
    }

    fn model(
        &self,
        inputs: &Inputs,
        recipe: &Recipe,
        meter: &mut Meter,
    ) -> anyhow::Result<Option<Model>> {
        let (saved, settings) = (self.model.as_deref(), self.scoring.settings());
        let model = training::model(saved, &self.train, inputs, (recipe, &settings), meter)?;
        if let (Some(model), Some(path)) = (&model, &self.save_model) {
            mining::replace(path, |file| model.write(file))?;
            let ((all, distinct), path) = (model.size(), path.display());
            meter.notice(
                Severity::Note
                    .notice(format!("saved {path}: {all} sequences, {distinct} distinct")),
            );
        }
        Ok(model)
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    arguments.check()?;
    let Arguments { decoding, showing, marking, .. } = &arguments;
    let mut printer = Printer::new(&Showing { nodes: Vec::new(), names: Vec::new(), ..*showing })?;
    printer.names_inputs = arguments.inputs.len() > 1;
    // Whoever reads the list, such as `head`, has no say in the status or the report.
    printer.outlast_reader();
    let bounds = arguments.narrowing.bounds();
    let replay = decoding.replay(arguments.inputs.clone(), arguments.elfs.clone(), bounds);
    let filter = Filter::new(&showing.nodes, &showing.names)?;
    let mut recorder = arguments.reporting.open(&replay, filter, &[])?;
    let inputs = Inputs { replay, nodes: showing.nodes.clone(), wish: arguments.sequences.wish() };
    let (mut marks, meter) = (marking.load()?, &mut Meter::new());
    let recipe = arguments.sequences.recipe(showing.names.clone(), &marks);
    let mut model = arguments.model(&inputs, &recipe, meter)?;
    if arguments.inputs.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    printer.hush(true);
    let mut beside = recorder.as_mut().map(|recorder| recorder.beside(&mut printer));
    let beside = beside.as_mut().map(|view| view as &mut dyn View);
    let (study, summary) = inputs.study(model.as_ref(), recipe.clone(), meter, beside)?;
    if model.is_none() {
        study.check_filters(meter);
    }
    if !marks.is_empty() && !study.has_any(&marks) {
        let note = Severity::Note.notice("no sequence here has a mark");
        meter.notice(note.help("a mark is for the cut and the filters that it was made with"));
    }

    let mut settings = arguments.scoring.settings();
    if arguments.vectors.is_some() {
        settings.fit_to_vectors();
    }
    let extent = Extent {
        top: arguments.top.unwrap_or(TOP),
        is_limit: arguments.top.is_some(),
        all: arguments.all,
    };
    let mut rank = |marks: &Marks, extent: Extent, meter: &mut Meter| {
        let basis = model.as_mut().map_or(Basis::Themselves(&settings), Basis::Model);
        let round = study.rank(basis, marks, extent, meter);
        meter.clear();
        round
    };
    if marking.last_rank().is_some() {
        marks = marking
            .apply(&study, &rank(&marks, Extent { top: 0, is_limit: false, all: true }, meter))?;
    }
    if let Some(path) = &arguments.vectors {
        mining::replace(path, |file| {
            study.write_vectors(settings.vector_depth(), &marks, file, meter)
        })?;
    }
    let mut round = rank(&marks, extent, meter);
    if recipe.cut.is_some() && round.totals.cut.is_none() && arguments.save_model.is_none() {
        notice(&Severity::Warning.notice("--cut does nothing to a file of sequences"));
    }
    show_changes(&round, showing.format, &mut printer).map_err(Error::View)?;
    if marking.interactive {
        while marking.ask(&study, &round, &mut marks, &mut printer)? == Outcome::Again {
            round = rank(&marks, extent, meter);
            notice(
                &Severity::Note
                    .notice(format!("next round, with {} sequences", round.totals.sequences)),
            );
        }
    } else {
        round.anomalies.iter().try_for_each(|it| printer.anomaly(it)).map_err(Error::View)?;
    }
    let is_failure = arguments.fail_on_anomaly && round.totals.flagged > Some(0);
    printer.mined = Some(round.totals.clone());
    let status = printer.finish(summary.clone(), None);
    if let Some(mut recorder) = recorder {
        meter.told.drain(..).for_each(|told| recorder.take(&told.into()));
        ensure!(!meter.has_failed, "the report was not written, because of the errors above");
        reporting::write(
            recorder,
            Results { summary: &summary, check: None, mining: Some(&round) },
        )?;
    }
    let status = status?;
    Ok(match (meter.has_failed, is_failure) {
        (true, _) => crate::FAILED.into(),
        (_, true) => ExitCode::FAILURE,
        _ => status,
    })
}

fn show_changes(
    round: &Mining,
    format: OutputFormat,
    printer: &mut Printer,
) -> std::io::Result<()> {
    let most = if format == OutputFormat::Text { SHOWN_CHANGES } else { usize::MAX };
    if let more @ 1.. = round.changes.len().saturating_sub(most) {
        let note =
            Severity::Note.notice(format!("{more} less clear changes of behaviour are not shown"));
        notice(&note.help("see them with --node, or --format jsonl"));
    }
    // The first to change may be the cause of the others.
    let mut shown = Vec::from_iter(round.changes.iter().take(most));
    shown.sort_by_key(|change| (&change.at.input, change.at.times, change.at.index));
    shown.into_iter().try_for_each(|change| printer.change(change))
}
