//! Checks a system for deadlock and errors, and against its properties.
//!
//! Each question has a composition of its own, which keeps only the labels and the kind of
//! behaviour that it is about. The answer is always that of the flat product.

mod expand;
mod goal;
mod order;
mod probes;
mod questions;
mod report;
mod search;
mod steps;

pub use report::{Aspect, Finding, Outcome, Report, Row, Step, Subject, Trace};

use crate::claim::{Observer, Progress, Role};
use crate::error::choices;
use crate::label::{Label, dotted, prefixes};
use crate::lts::BREACH;
use crate::system::alphabet;
use crate::{Error, System};
use motetrace_events::{Notice, Severity};
use search::Search;
use steps::Constraint;

/// How the state space is built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Step by step, or flat if a step is larger than the whole system.
    #[default]
    Automatic,
    /// Only step by step.
    Steps,
    /// Only the product of all components.
    Flat,
}

/// What to check, and how.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How the state space is built.
    pub method: Method,
    /// The components to compose first.
    pub order: Vec<String>,
    /// The names of the only properties to check, if there are any. `deadlock` and `error` are two.
    pub only: Vec<String>,
    /// Whether a positive property must also be covered, as the paper has it.
    pub needs_cover: bool,
    /// Whether each visible action must make progress, which is LTSA's default test.
    pub all_progress: bool,
    /// A table's flat sizes are counted up to so many states.
    pub counted_states: usize,
    /// The flat product is searched for a shortest trace up to so many states.
    pub shortest_states: usize,
}

impl Default for Settings {
    fn default() -> Self {
        let (method, order, only, needs_cover, all_progress) = Default::default();
        let (counted_states, shortest_states) = (25_000, search::SHORTEST_STATES);
        Self { method, order, only, needs_cover, all_progress, counted_states, shortest_states }
    }
}

impl Settings {
    fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|given| is_meant(given, name))
    }
}

/// `SAFE` stands for `a:SAFE(1)` too, and `READ` for `READ.1`.
fn is_meant(given: &str, name: &str) -> bool {
    let process = name.rsplit(':').next().and_then(|it| it.split('(').next()).unwrap_or(name);
    dotted(given).replace(".:", ":") == name || prefixes(process).any(|it| it == given)
}

/// Checks all that the system's file claims of it.
pub fn check(system: &System, settings: &Settings) -> Result<Report, Error> {
    if system.components.is_empty() {
        let help = "name the system with --process, and a property with --property";
        return Err(Error::Request(
            format!("{} is a property, and not a system", system.name()),
            help.into(),
        ));
    }
    let labels = alphabet(&system.components);
    let observers = Vec::from_iter(system.observers.iter().chain(&system.claims.observers));
    let mut progress = system.claims.progress.clone();
    if settings.all_progress {
        progress.extend(labels.iter().filter(|it| !system.labels.is_hidden(**it)).map(|&label| {
            let name = system.labels.name(label).to_string();
            Progress { name, line: system.origin.line, labels: vec![label], given: None }
        }));
    }
    let mut notices = review(system, settings, &observers, &progress, &labels)?;

    let (mut interfaces, mut constraints) = (Vec::new(), Vec::new());
    // A flat search relies on no interface, so there one is a property like any other.
    let counts =
        |it: &Observer| settings.method != Method::Flat || settings.wants(&it.automaton.name());
    for (index, &observer) in
        observers.iter().filter(|it| it.role == Role::Interface && counts(it)).enumerate()
    {
        let (name, budget) = (observer.automaton.name(), system.memory.share(4));
        let monitor = observer.monitor(budget).map_err(|it| it.during(&name))?;
        let own = Vec::from_iter(
            monitor.lts.alphabet.iter().copied().filter(|it| labels.binary_search(it).is_ok()),
        );
        let lts = monitor.completed(&own, BREACH, budget).map_err(|it| it.during(&name))?.into();
        constraints.push(Constraint { name, index, lts });
        interfaces.push((observer, monitor));
    }
    let mut search =
        Search::new(system, settings, order::order(system, &settings.order)?, constraints);
    let mut findings = Vec::new();
    if settings.wants("deadlock") || settings.wants("error") {
        findings
            .extend(search.deadlock_and_error().into_iter().filter(|it| settings.wants(&it.name)));
    }
    for observer in observers
        .iter()
        .filter(|it| it.role != Role::Interface && settings.wants(&it.automaton.name()))
    {
        findings.push(search.property(observer, settings.needs_cover));
    }
    let forbidden = system.claims.forbidden.iter().filter(|it| settings.wants(&it.name));
    findings.extend(forbidden.map(|it| search.state_property(it)));
    findings.extend(
        progress.iter().filter(|it| settings.wants(&it.name)).map(|it| search.progress(it)),
    );
    findings.extend(search.interfaces(&interfaces));

    notices.extend(search.detour.iter().map(|it| {
        let step = it.step.trim_end_matches(',');
        Severity::Note
            .notice(format!("the flat product was searched, since it is smaller than {step}"))
    }));
    let order = search.order.iter().map(|index| system.components[*index].name()).collect();
    Ok(Report { findings, order, flat: search.flat_size(), notices })
}

/// Refuses a property that is asked for in vain, and warns of what may be a slip of the pen.
fn review(
    system: &System,
    settings: &Settings,
    observers: &[&Observer],
    progress: &[Progress],
    labels: &[Label],
) -> Result<Vec<Notice>, Error> {
    let mut names = Vec::from_iter(observers.iter().map(|it| it.automaton.name()));
    names.extend(system.claims.forbidden.iter().map(|it| it.name.clone()));
    names.extend(
        progress.iter().map(|it| it.name.clone()).chain(["deadlock".into(), "error".into()]),
    );
    if let Some(given) =
        settings.only.iter().find(|given| !names.iter().any(|it| is_meant(given, it)))
    {
        let skipped = system.claims.skipped.iter().find(|it| it.0 == *given);
        let reason = skipped.map(|it| it.1.clone());
        let help = reason
            .unwrap_or_else(|| choices(given, "properties", names.iter().map(String::as_str)));
        return Err(Error::Request(format!("{} has no property `{given}`", system.name()), help));
    }
    let skipped = system.claims.skipped.iter().filter(|_| settings.only.is_empty());
    let mut notices = Vec::from_iter(skipped.map(|(name, reason)| {
        Severity::Warning.notice(format!("{name} is not checked: {reason}"))
    }));
    for Observer { automaton, .. } in
        observers.iter().filter(|it| settings.wants(&it.automaton.name()))
    {
        let mut foreign =
            automaton.lts.alphabet.iter().filter(|it| labels.binary_search(it).is_err());
        notices.extend(foreign.next().map(|label| {
            let (name, known) =
                (system.labels.name(*label), labels.iter().map(|it| &**system.labels.name(*it)));
            let message = format!(
                "{} has the action {name}, which {} never does",
                automaton.name(),
                system.name()
            );
            Severity::Warning.notice(message).help(choices(name, "actions", known))
        }));
    }
    Ok(notices)
}
