//! What a checker finds.

use crate::{Item, Node, Value};
use std::time::Duration;

/// A violation.
#[derive(Clone, Debug, PartialEq)]
pub struct Alarm {
    /// That of the alarm or the property.
    pub name: String,
    /// Its node, unless it is about the whole network.
    pub node: Option<Node>,
    /// The keys of its instance.
    pub keys: Vec<(String, Value)>,
    /// Since the run's start, if the source has times.
    pub time: Option<Duration>,
    /// The same, if the run counts cycles.
    pub cycles: Option<u64>,
    /// Why it may be false. Without one it is certain.
    pub doubt: Option<Blame>,
    /// What happened, in words.
    pub reasons: Vec<String>,
    /// The values involved, as the script writes them. An undefined one has none.
    pub values: Vec<(String, Option<Value>)>,
    /// The events that led to it, oldest first.
    pub events: Vec<Item>,
    /// The script's file and line.
    pub location: (String, u32),
    /// Whether it has been given before.
    pub standing: Standing,
}

/// A live run gives an alarm while a node is silent, and learns more when it is heard again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is given for the first time.
    New,
    /// It was given as uncertain, and is certain now.
    Confirmed,
    /// It was given as uncertain, and is false.
    Withdrawn,
}

/// What keeps a result from being certain.
#[derive(Clone, Debug, PartialEq)]
pub struct Blame {
    /// In words.
    pub text: String,
    /// The gap, or the events whose times are too inexact.
    pub items: Vec<Item>,
}

/// What a check comes to. The worse is the greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// There was no violation, and none can be hidden.
    #[default]
    Holds,
    /// The trace cannot tell.
    Inconclusive,
    /// A violation is certain.
    Violated,
}

impl Verdict {
    /// As it is printed.
    pub fn name(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Inconclusive => "inconclusive",
            Self::Violated => "violated",
        }
    }
}

/// The result of a whole script.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The script's file.
    pub script: String,
    /// Its alarms and properties, in its order.
    pub checks: Vec<Check>,
    /// Each variable's last value.
    pub variables: Vec<Variable>,
    /// Where each probabilistic test stood at the end.
    pub trials: Vec<Trials>,
    /// The first of the timers that were still running at the end.
    pub pending: Vec<Pending>,
    /// How many there were.
    pub pending_count: u64,
}

impl Report {
    /// The worst of its checks'.
    pub fn verdict(&self) -> Verdict {
        self.checks.iter().map(Check::verdict).max().unwrap_or_default()
    }
}

/// The result of one alarm or property.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Check {
    /// Its name.
    pub name: String,
    /// Its line in the script.
    pub line: u32,
    /// How many alarms are certain.
    pub certain: u64,
    /// How many are not.
    pub uncertain: u64,
    /// The first few, those that are certain first.
    pub examples: Vec<Alarm>,
    /// What may hide a violation.
    pub hidden: Option<Blame>,
    /// What would have had to happen to put it to the test, if that never did.
    pub unexercised: Option<String>,
    /// Whether the user has allowed that.
    pub may_be_unexercised: bool,
    /// Whether the run was ended early, for another's violation.
    pub cut_short: bool,
}

impl Check {
    /// What it comes to.
    pub fn verdict(&self) -> Verdict {
        let is_vacuous = self.unexercised.is_some() && !self.may_be_unexercised;
        if self.certain > 0 {
            Verdict::Violated
        } else if self.uncertain > 0 || self.hidden.is_some() || is_vacuous || self.cut_short {
            Verdict::Inconclusive
        } else {
            Verdict::Holds
        }
    }
}

/// A variable of the script.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Whether it has instances.
    pub is_indexed: bool,
    /// Each instance's indices, joined by commas, and its value.
    pub values: Vec<(String, Option<Value>)>,
}

/// One instance of a probabilistic test.
#[derive(Clone, Debug, PartialEq)]
pub struct Trials {
    /// The definition that it is in.
    pub name: String,
    /// Its node.
    pub node: Option<Node>,
    /// In the window.
    pub hits: u32,
    /// How many are in the window.
    pub trials: u32,
    /// The test's statistic.
    pub z: f64,
}

/// A timer that the run did not outlast.
#[derive(Clone, Debug, PartialEq)]
pub struct Pending {
    /// The definition that it is in.
    pub name: String,
    /// Its node.
    pub node: Option<Node>,
    /// When it would be due.
    pub time: Duration,
}
