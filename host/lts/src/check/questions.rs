//! For each kind of property: what a composition must keep, and what is sought in it.

use super::goal::{Goal, path_through};
use super::probes::probe;
use super::report::{Aspect, Finding, Outcome, Subject};
use super::search::{Search, View};
use super::steps::Keeping;
use crate::budget::TooLarge;
use crate::claim::{Forbidden, Observer, Progress, Role};
use crate::compare::trace_beyond;
use crate::label::LabelSet;
use crate::lts::ERROR;
use crate::monitor::{Monitor, Polarity};
use crate::product::Product;

fn finding(subject: Subject, name: &str, line: u32, outcome: Outcome) -> Finding {
    let aspect = if subject == Subject::Progress { "progress" } else { "safe" };
    let aspects = vec![Aspect { name: aspect, counts: true, outcome }];
    Finding { subject, name: name.into(), line, aspects, rows: Vec::new() }
}

impl Search<'_> {
    /// The second only if a component has a step to ERROR.
    pub fn deadlock_and_error(&mut self) -> Vec<Finding> {
        let (components, line) = (&self.system.components, self.system.origin.line);
        let view = self.view(components, &[], Keeping::Branching);
        let deadlock =
            finding(Subject::Deadlock, "deadlock", line, self.decide(&view, Goal::Deadlock));
        let mut findings = vec![Finding { rows: self.rows(&view), ..deadlock }];
        if components.iter().any(|it| it.lts.reaches(ERROR)) {
            findings.push(finding(
                Subject::Error,
                "error",
                line,
                self.decide(&view, Goal::Fault(ERROR)),
            ));
        }
        findings
    }

    pub fn property(&mut self, observer: &Observer, needs_cover: bool) -> Finding {
        let (name, line) = (observer.automaton.name(), observer.automaton.origin.line);
        let subject = if observer.role == Role::Never { Subject::Never } else { Subject::Property };
        let monitor = match observer.monitor(self.budget()) {
            Ok(monitor) => monitor,
            Err(cause) => {
                return finding(subject, &name, line, Outcome::Inconclusive(cause.during(&name)));
            }
        };
        let (components, kept) = (&self.system.components, &monitor.lts.alphabet);
        let view = self.view(components, kept, Keeping::Traces);
        let safe = self.decide(&view, Goal::Unsafe(&monitor));
        let mut found =
            Finding { rows: self.rows(&view), ..finding(subject, &name, line, safe.clone()) };
        if subject == Subject::Never {
            return found;
        }
        found.aspects.push(Aspect {
            name: "covered",
            counts: needs_cover,
            outcome: self.cover(&view, &monitor),
        });
        drop(view);
        let outcome = match safe {
            Outcome::Violated(_) => Outcome::FollowsViolation,
            Outcome::Holds if monitor.lts.marked.iter().flatten().any(|accepts| !accepts) => {
                let view = self.view(components, kept, Keeping::Branching);
                self.decide(&view, Goal::Incompletable(&monitor))
            }
            // Each state accepts, or else nothing is known.
            other => other,
        };
        found.aspects.push(Aspect { name: "completable", counts: true, outcome });
        found
    }

    fn cover(&mut self, view: &View, monitor: &Monitor) -> Outcome {
        let (budget, labels) = (self.budget(), &self.system.labels);
        let lts = match view {
            View::Steps(composition) => composition.result(),
            View::Flat => match self.flat(usize::MAX) {
                flat if flat.is_complete() => Ok(&flat.lts),
                flat => Err(TooLarge(flat.lts.len()).during("the flat product")),
            },
        };
        let lacking = lts.and_then(|lts| {
            let found = trace_beyond(&monitor.lts, lts, |label| !monitor.watches(label), budget);
            found.map_err(|it| it.during("the comparison with the property"))
        });
        match lacking {
            Ok(None) => Outcome::Holds,
            Ok(Some(trace)) => {
                Outcome::Lacks(trace.iter().map(|it| labels.name(*it).to_string()).collect())
            }
            Err(overflow) => Outcome::Inconclusive(overflow),
        }
    }

    pub fn state_property(&mut self, forbidden: &Forbidden) -> Finding {
        let events = forbidden.events.as_ref().map(|it| LabelSet::from_iter(it.iter().copied()));
        // The flat product shows each component's state, and so needs no probes.
        let finder = |flat: &Product| {
            let holds = |state| forbidden.condition.holds(&|part| flat.local(state, part));
            Ok(match &events {
                Some(events) => {
                    path_through(&flat.lts, |state, edge| events.has(edge.label) && holds(state))
                }
                None => flat.lts.path_to(holds),
            })
        };
        let (system, mut rows) = (self.system, Vec::new());
        let outcome =
            match probe(&system.components, system.labels.count(), forbidden, self.budget()) {
                Ok(probed) => {
                    let view = self.view(
                        &probed.components,
                        &probed.monitor.lts.alphabet,
                        Keeping::Traces,
                    );
                    rows = self.rows(&view);
                    self.decide_with(&view, Goal::Unsafe(&probed.monitor), &finder)
                }
                Err(TooLarge(_)) => self.decide_flat(&finder),
            };
        let subject = if forbidden.polarity == Polarity::Negative {
            Subject::Never
        } else {
            Subject::Property
        };
        Finding { rows, ..finding(subject, &forbidden.name, forbidden.line, outcome) }
    }

    pub fn progress(&mut self, progress: &Progress) -> Finding {
        let kept =
            Vec::from_iter(progress.labels.iter().chain(progress.given.iter().flatten()).copied());
        let view = self.view(&self.system.components, &kept, Keeping::Branching);
        let outcome = self.decide(&view, Goal::Starvation(progress));
        Finding {
            rows: self.rows(&view),
            ..finding(Subject::Progress, &progress.name, progress.line, outcome)
        }
    }

    /// One finding for all instances of a definition: that of the first which does not hold.
    pub fn interfaces(&mut self, interfaces: &[(&Observer, Monitor)]) -> Vec<Finding> {
        let (budget, mut findings) = (self.budget(), Vec::<(&str, Finding)>::new());
        let is_open = !interfaces.is_empty() && !self.are_constraints_proven;
        let view = is_open.then(|| self.view(&self.system.components, &[], Keeping::Traces));
        for (index, (observer, monitor)) in interfaces.iter().enumerate() {
            let origin = &observer.automaton.origin;
            let known = findings.iter().position(|it| it.0 == origin.process);
            if known.is_some_and(|it| !matches!(findings[it].1.aspects[0].outcome, Outcome::Holds))
            {
                continue;
            }
            let finder =
                |flat: &Product| Goal::Unsafe(monitor).find(&flat.lts, flat.expanded, budget);
            let breach = self.breaches.iter().find(|it| it.0 == index).map(|it| it.1.clone());
            let outcome = match (breach, &view) {
                (Some(actions), _) => self.witness(&finder, || Ok(actions)),
                (None, Some(view)) if !self.are_constraints_proven => {
                    self.decide_with(view, Goal::Unsafe(monitor), &finder)
                }
                (None, _) => Outcome::Holds,
            };
            let name = if matches!(outcome, Outcome::Violated(_)) {
                &origin.name()
            } else {
                &origin.process
            };
            let found = (&*origin.process, finding(Subject::Interface, name, origin.line, outcome));
            match known {
                Some(place) => findings[place] = found,
                None => findings.push(found),
            }
        }
        findings.into_iter().map(|it| it.1).collect()
    }
}
