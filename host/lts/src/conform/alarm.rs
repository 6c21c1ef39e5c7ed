//! Says what is wrong with a forbidden event, and whether that is certain.

use super::Follower;
use super::names::Meaning;
use super::order::{may_swap, unordered};
use super::walk::Walk;
use crate::System;
use motetrace_events::{Alarm, Check, Item, Output, Standing};
use std::time::Duration;

const LISTED: usize = 8;

/// The first few, with a word such as `or` before the last.
pub fn listed(names: &[impl AsRef<str>], word: &str) -> String {
    let mut shown = Vec::from_iter(names.iter().take(LISTED).map(|name| name.as_ref().to_owned()));
    shown.extend((names.len() > LISTED).then(|| format!("{} others", names.len() - LISTED)));
    match shown.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} {word} {last}", others.join(", ")),
        None => "nothing".into(),
    }
}

pub struct Alarms {
    pub check: Check,
    pub location: (String, u32),
    /// In a model of all nodes, the next event to arrive may be one that happened before it.
    waiting: Option<Alarm>,
}

impl Alarms {
    pub fn new(system: &System) -> Self {
        let check = Check { name: system.name(), line: system.origin.line, ..Check::default() };
        Self { check, location: (system.file.clone(), system.origin.line), waiting: None }
    }

    fn give(&mut self, alarm: Alarm, found: &mut Vec<Output>) {
        *if alarm.doubt.is_none() { &mut self.check.certain } else { &mut self.check.uncertain } +=
            1;
        if self.check.examples.len() < LISTED {
            self.check.examples.push(alarm.clone());
        }
        found.push(Output::Alarm(alarm.into()));
    }

    /// Says whether the next event of the model makes a waiting alarm certain.
    pub fn meet(&mut self, item: &Item, found: &mut Vec<Output>) -> bool {
        let Some(mut alarm) = self.waiting.take() else { return false };
        alarm.doubt =
            alarm.events.last().filter(|it| may_swap(it, item)).map(|it| unordered(it, item));
        let is_certain = alarm.doubt.is_none();
        self.give(alarm, found);
        is_certain
    }

    /// All from before this time has been given.
    pub fn pass(&mut self, time: Duration, found: &mut Vec<Output>) {
        // Another node's error is not known in advance, but is seldom several times this one's.
        let end = |it: &Item| {
            it.time
                .unwrap_or_default()
                .saturating_add(it.error.unwrap_or_default().saturating_mul(4))
        };
        if let Some(alarm) =
            self.waiting.take_if(|alarm| alarm.events.last().is_none_or(|it| end(it) <= time))
        {
            self.give(alarm, found);
        }
    }
}

impl Follower {
    fn reason(&mut self, walk: &Walk, meaning: &Meaning) -> String {
        let allowed = self.tracker.allowed(walk.set);
        let allowed = listed(&Vec::from_iter(allowed.iter().map(|it| self.labels.name(*it))), "or");
        let (states, lts) = (self.tracker.closed(walk.set), &self.tracker.lts);
        let place = match &self.tracker.sets.get(walk.set)[..] {
            [only] => format!("in state {}", self.ledger.state_name(*only)),
            all => format!("in each of {} possible states", all.len()),
        };
        let what = match meaning {
            Meaning::Action(label) => {
                let fault = states
                    .iter()
                    .find_map(|state| Some((*state, *lts.on(*state, *label).first()?)));
                let name = self.labels.name(*label);
                match fault.map(|(state, edge)| self.ledger.objectors(state, edge)) {
                    Some(objectors) => {
                        format!("{name} takes {} to ERROR {place}", listed(&objectors, "and"))
                    }
                    None => format!("{name} is forbidden {place}"),
                }
            }
            Meaning::OutOfRange(name) => format!("{name} is no action of the model"),
            Meaning::Foreign => String::new(),
        };
        format!("{what}; the model allows {allowed}")
    }

    pub(super) fn forbid(
        &mut self,
        walk: &mut Walk,
        item: &Item,
        meaning: &Meaning,
        found: &mut Vec<Output>,
    ) {
        let depends_on_order = self.following.as_whole && matches!(meaning, Meaning::Action(_));
        let alarm = Alarm {
            name: self.alarms.check.name.clone(),
            node: Some(item.node.clone()),
            keys: Vec::new(),
            time: item.time,
            cycles: None,
            doubt: walk.order.take_doubt().filter(|_| depends_on_order),
            reasons: vec![self.reason(walk, meaning)],
            values: Vec::new(),
            events: walk.recent.iter().cloned().collect(),
            location: self.alarms.location.clone(),
            standing: Standing::New,
        };
        let is_inexact = item.error.is_some_and(|error| !error.is_zero()) && self.heard.len() > 1;
        match (&alarm.doubt, depends_on_order && is_inexact) {
            (None, false) => {
                walk.is_over = true;
                return self.alarms.give(alarm, found);
            }
            (None, true) => self.alarms.waiting = Some(alarm),
            // One that is uncertain is enough to say that the order is not known.
            (Some(_), _) if self.alarms.check.uncertain > 0 => {}
            (Some(_), _) => self.alarms.give(alarm, found),
        }
        let any = self.tracker.any();
        walk.jump(any, &mut self.tracker, &mut self.ledger);
    }
}
