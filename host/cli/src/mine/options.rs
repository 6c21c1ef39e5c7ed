//! How sequences are made and scored.

use clap::{Args, ValueEnum};
use motetrace_formats::sequences::Wish;
use motetrace_mine::{Cut, MAX_DEPTH, Marks, Method, Recipe, Settings};
use std::ops::RangeInclusive;

#[derive(Args)]
#[command(next_help_heading = "Sequences")]
pub struct Sequences {
    /// marker:EVENT, span:NAME, idle:50ms, window:20 or window:1s [default: chosen from the trace]
    #[arg(long, value_name = "HOW")]
    cut: Option<Cut>,
    /// Leave out events with these names, in which * stands for anything
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Count an event once that comes several times in a row
    #[arg(long)]
    collapse: bool,
    /// Make one event of those that always occur together
    #[arg(long)]
    merge: bool,
    /// Each line of the input is one sequence, if that is not detected
    #[arg(long, conflicts_with_all = ["from", "patterns"])]
    lines: bool,
    /// The sequences are in this column of a CSV file: its name, or its number
    #[arg(long, value_name = "NAME", conflicts_with_all = ["lines", "from", "patterns"])]
    column: Option<String>,
}

impl Sequences {
    /// `names` are the only events to keep.
    pub fn recipe(&self, names: Vec<String>, marks: &Marks) -> Recipe {
        let Self { collapse, merge, .. } = *self;
        Recipe {
            cut: self.cut.clone(),
            cut_of_marks: marks.cut(),
            names,
            ignored: self.ignore.clone(),
            collapse,
            merge,
            groups: Vec::new(),
        }
    }

    pub fn wish(&self) -> Wish {
        let usual = if self.lines { Wish::Lines } else { Wish::Detect };
        self.column.clone().map_or(usual, Wish::Column)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// The one-class SVM on probabilistic suffix trees
    #[value(aliases = ["vpst-svm", "vpst"])]
    Svm,
    /// The distance to the nearest sequences, by counts
    #[value(aliases = ["neighbors", "nearest", "knn", "nn"])]
    Neighbours,
    /// How unlikely the least likely transition is
    #[value(aliases = ["ngram", "n-gram"])]
    Surprisal,
    /// How seldom two of its events come in that order
    Order,
}

#[derive(Args)]
#[command(next_help_heading = "Scoring")]
pub struct Scoring {
    /// One or several [default: svm and order; with --depth, svm; with --train, neighbours and surprisal]
    #[arg(
        long = "method",
        value_name = "M",
        value_enum,
        value_delimiter = ',',
        ignore_case = true
    )]
    methods: Vec<MethodName>,
    /// Events of context, as in 3, 1,4 or 0-5 [default: 0,4 for an SVM with no --train, 0 for
    /// neighbours, or else 2]
    #[arg(long = "depth", value_name = "D", value_delimiter = ',', value_parser = depths)]
    depths: Vec<RangeInclusive<usize>>,
    /// The share of sequences that the SVM puts outside its boundary [default: 0.5]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    nu: Option<f64>,
    /// Of the SVM's kernel [default: 1 over the greatest index in the vectors]
    #[arg(long, value_parser = gamma)]
    gamma: Option<f64>,
    /// The share of good sequences that a trained model may flag [default: 0.1%]
    #[arg(long, value_name = "SHARE", value_parser = share, requires = "train")]
    false_alarms: Option<f64>,
}

fn depths(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once('-').or(text.split_once("..")).unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last && last <= MAX_DEPTH => Ok(first..=last),
        _ => Err(format!("write a depth from 0 to {MAX_DEPTH}, or a range such as 0-5")),
    }
}

fn share(text: &str) -> Result<f64, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse::<f64>().ok().map(|number| number / whole);
    share
        .filter(|share| (1e-9..1.0).contains(share))
        .ok_or("write a share between 0 and 1, as in 0.05 or 5%".into())
}

fn gamma(text: &str) -> Result<f64, String> {
    let gamma = text.parse().ok().filter(|gamma| (1e-100..=1e3).contains(gamma));
    gamma.ok_or("write a number above 0 and up to 1000, as in 0.1".into())
}

impl Scoring {
    pub fn settings(&self) -> Settings {
        let method = |name: &MethodName| match name {
            MethodName::Svm => Method::Svm,
            MethodName::Neighbours => Method::Neighbours,
            MethodName::Surprisal => Method::Surprisal,
            MethodName::Order => Method::Order,
        };
        let Self { nu, gamma, false_alarms, .. } = *self;
        let (methods, depths) = (
            self.methods.iter().map(method).collect(),
            self.depths.iter().cloned().flatten().collect(),
        );
        Settings { methods, depths, nu, gamma, false_alarms }
    }
}
