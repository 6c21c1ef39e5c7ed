//! What the verifier finds.

use crate::{Item, Notice, Verdict};
use std::time::Duration;

/// The result for a whole application.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verification {
    /// Its top-level file.
    pub application: String,
    /// How many lines its own files have.
    pub lines: usize,
    /// What the searches were limited to, in words.
    pub bounds: Vec<String>,
    /// Those of the annotation, and last the checks that always apply.
    pub objectives: Vec<Objective>,
}

impl Verification {
    /// The worst of its objectives'.
    pub fn verdict(&self) -> Verdict {
        self.objectives.iter().map(|it| it.verdict).max().unwrap_or_default()
    }

    /// The verdict, and the objectives that it rests on.
    pub fn headline(&self) -> String {
        let verdict = self.verdict();
        let worst = self.objectives.iter().filter(|it| it.verdict == verdict).map(|it| &*it.name);
        match verdict {
            Verdict::Holds => "holds within the stated bounds".into(),
            _ => format!("{}: {}", verdict.name(), Vec::from_iter(worst).join(", ")),
        }
    }
}

/// The result for one objective.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Objective {
    /// Its name, or else its formula.
    pub name: String,
    /// As it was written.
    pub formula: String,
    /// Its file and line.
    pub location: Option<(String, u32)>,
    /// What it comes to.
    pub verdict: Verdict,
    /// Why, in words.
    pub reason: String,
    /// What else bears on it.
    pub notices: Vec<Notice>,
    /// What the deciding search took.
    pub effort: Effort,
    /// After a sweep: with fewer faults there is no such run.
    pub fewest_faults: Option<u32>,
    /// The run that violates it, or that reaches a goal.
    pub scenario: Option<Scenario>,
}

/// The size of a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// How many were stored.
    pub states: u64,
    /// How many were taken.
    pub transitions: u64,
    /// The size of one state.
    pub vector_bytes: u64,
    /// By the clock, without compiling.
    pub time: Duration,
}

/// One run of a network.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    /// The nodes, and the intruder.
    pub actors: Vec<String>,
    /// In their order.
    pub moves: Vec<Move>,
    /// The moves from the one with this number on repeat for ever.
    pub cycle: Option<usize>,
    /// The same run, as any other source would give it.
    pub items: Vec<Item>,
}

/// What one actor does without a pause.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Move {
    /// From 1. The first boots all have 0, and no row of the chart unless something comes of them.
    pub number: usize,
    /// On whom it happens.
    pub actor: usize,
    /// What starts it, in words.
    pub title: String,
    /// Its rows of a message sequence chart.
    pub marks: Vec<Mark>,
    /// What the application runs.
    pub statements: Vec<Executed>,
}

/// A row of a message sequence chart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// An actor.
    pub from: usize,
    /// The same, unless it is an arrow.
    pub to: usize,
    /// How it is drawn.
    pub stroke: Stroke,
    /// Its label.
    pub text: String,
}

/// What kind of thing a [`Mark`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// The application's own work.
    Plain,
    /// A fault, or the intruder's work.
    Hostile,
    /// A packet that does not arrive.
    Lost,
    /// Where the objective is decided.
    Outcome,
}

impl Stroke {
    /// As it is printed.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Hostile => "hostile",
            Self::Lost => "lost",
            Self::Outcome => "outcome",
        }
    }
}

/// A line of the application that runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Executed {
    /// Its file and line.
    pub location: (String, u32),
    /// As the file has it.
    pub text: String,
    /// What it writes, and what else comes of it.
    pub effects: Vec<String>,
    /// In how many interrupts it runs.
    pub depth: usize,
    /// Whether a short listing needs it.
    pub matters: bool,
}

impl Executed {
    /// Its effects on one line. Of a loop's, that has only the first and the last.
    pub fn summary(&self) -> String {
        match &self.effects[..] {
            [first, second, _, _, .., last] => format!("{first}, {second}, ..., {last}"),
            all => all.join(", "),
        }
    }
}
