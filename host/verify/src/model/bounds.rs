//! What the intruder and the faults may do, and where the search draws its lines.

use super::{Builder, Built, row};
use crate::annotation::{Annotation, Setting};
use crate::{Job, TinyOs};
use motetrace_nesc::Hook;
use motetrace_nesc::program::Body;
use std::ops::RangeInclusive;

/// In the order of `world.h`.
pub const FAULTS: [&str; 6] = ["loss", "duplication", "corruption", "crash", "reboot", "capture"];

/// The runtime's `MT_UNLIMITED`, and the most that stays below it.
const UNLIMITED: i64 = 255;
const MOST: i64 = 250;

/// The ends of the range of the AVR's converter, and of a word.
const READINGS: [i64; 2] = [0, 1023];
const RANDOM: [i64; 2] = [0, 0xFFFF];

pub struct Bounds {
    /// Its `mt_bounds`.
    pub row: String,
    pub slots: i64,
    pub queue: usize,
    pub has_intruder: bool,
    pub has_interrupts: bool,
    /// The sum of all budgets.
    pub faults: u32,
    pub words: Vec<String>,
}

impl<'a> Builder<'a> {
    fn given(&self, name: &str) -> Option<&'a Setting> {
        self.annotation.settings.iter().rfind(|it| &*it.name.text == name)
    }

    /// None stands for `all`.
    fn setting(
        &mut self,
        name: &str,
        otherwise: Option<i64>,
        range: RangeInclusive<i64>,
    ) -> Built<Option<i64>> {
        let Some(Setting { amount, .. }) = self.given(name) else { return Ok(otherwise) };
        amount.as_ref().map(|it| self.number(it, range)).transpose()
    }

    fn finite(&mut self, name: &str, otherwise: i64, range: RangeInclusive<i64>) -> Built<i64> {
        let at = self.given(name).map(|it| it.name.at).unwrap_or_default();
        self.setting(name, Some(otherwise), range)?.ok_or_else(|| at.fault("this needs a number"))
    }

    fn reaches(&self, name: &str) -> bool {
        let functions = &self.extractor.program().functions;
        functions.iter().any(|it| it.name == name && !matches!(it.body, Body::Unused))
    }

    fn has_hook(&self, is_meant: impl Fn(&Hook) -> bool) -> bool {
        self.extractor.hooks().iter().any(|hook| hook.count > 0 && is_meant(hook))
    }

    /// The budget and the targets of each fault.
    fn faults(&mut self, words: &mut Vec<String>) -> Built<Vec<(i64, u32)>> {
        let (mut faults, mut parts) = (Vec::new(), Vec::new());
        for fault in FAULTS {
            let (budget, given) = (self.finite(fault, 0, 0..=MOST)?, self.given(fault));
            let names = given.map_or(&[][..], |it| &it.nodes);
            let targets =
                names.iter().try_fold(0, |set, name| Ok(set | self.nodes_called(name)?))?;
            faults.push((budget, if names.is_empty() { u32::MAX } else { targets }));
            let Some(Setting { name, .. }) = given.filter(|_| budget > 0) else { continue };
            match (fault, self.annotation.has_no_intruder) {
                ("capture", true) => {
                    return Err(name.at.fault("only an intruder can capture a node"));
                }
                ("capture", false) if self.annotation.keys.is_empty() => {
                    return Err(name
                        .at
                        .fault("a captured node gives away its keys, and none is declared")
                        .help("write `key` and the variables that hold them"));
                }
                ("loss", false) => {
                    let help = "to count losses, write `intruder none;`, or give --no-intruder";
                    return Err(name
                        .at
                        .fault("the intruder already drops any number of packets")
                        .help(help));
                }
                _ => {}
            }
            let names = Vec::from_iter(names.iter().map(|it| &*it.text)).join(", ");
            parts.push(format!(
                "{fault} {budget}{}{names}",
                if names.is_empty() { "" } else { " of " }
            ));
        }
        words.extend((!parts.is_empty()).then(|| format!("faults: {}", parts.join("; "))));
        Ok(faults)
    }

    fn intruder_in_words(&self, amounts: [Option<i64>; 3]) -> Vec<String> {
        let [store, injections, mismatches] =
            amounts.map(|it| it.map_or("all".into(), |it| it.to_string()));
        let Annotation { messages, protocol, is_ordered, .. } = self.annotation;
        let forged = (0..messages.len())
            .filter(|it| protocol.is_empty() || self.tables.protocol.contains(it));
        let forged = Vec::from_iter(forged.map(|it| {
            format!("forges {}: {}", messages[it].name, self.messages[it].choices.join("; "))
        }));
        let parts = [
            Some(format!("intruder: store {store}; injections {injections}")),
            self.messages
                .iter()
                .any(|it| it.is_computed)
                .then(|| format!("mismatches {mismatches}")),
            forged.is_empty().then(|| "forges nothing".into()),
            is_ordered.then(|| "only in the protocol's order, which can miss attacks".into()),
        ];
        [vec![Vec::from_iter(parts.into_iter().flatten()).join("; ")], forged].concat()
    }

    pub(super) fn bounds(&mut self, tinyos: TinyOs, job: &Job) -> Built<Bounds> {
        let annotation = self.annotation;
        let (store, injections) = (
            self.setting("store", Some(1), 0..=MOST)?,
            self.setting("injections", None, 0..=MOST)?,
        );
        let (mismatches, firings) = (
            self.setting("mismatches", Some(1), 0..=MOST)?,
            self.setting("firings", None, 0..=0xFFFF)?,
        );
        let (preemptions, slots) =
            (self.finite("preemptions", 1, 0..=16)?, self.finite("slots", 2, 1..=16)?);
        let readings = annotation
            .sensor
            .as_ref()
            .map_or(Ok(READINGS.into()), |it| self.values(it, 0..=0xFFFF))?;
        let randoms = annotation
            .random
            .as_ref()
            .map_or(Ok(RANDOM.into()), |it| self.values(it, 0..=u32::MAX.into()))?;
        let [has_radio, has_interrupts] =
            ["receives", "interrupts"].map(|kind| self.has_hook(|it| &*it.kind == kind));
        let has_intruder =
            !annotation.has_no_intruder && (has_radio || self.reaches("verify_send"));
        if let Some(name) = annotation.captured.first().filter(|_| annotation.has_no_intruder) {
            return Err(name.at.fault("only an intruder can capture a node"));
        }

        let nodes = self
            .tables
            .nodes
            .iter()
            .map(|it| format!("{}{}", it.name, if it.is_hostile { " (captured)" } else { "" }));
        let mut words = vec![format!("nodes: {}", Vec::from_iter(nodes).join(", "))];
        words.extend(
            (!annotation.is_given).then(|| "annotation: none was found between /*@ and @*/".into()),
        );
        if has_intruder {
            words.extend(self.intruder_in_words([store, injections, mismatches]));
        } else if has_radio {
            words.push("intruder: none".into());
        }
        let faults = self.faults(&mut words)?;
        let limits = [
            firings.filter(|_| self.has_hook(|it| it.is_timed)).map(|it| format!("firings {it}")),
            (has_interrupts || job.between_statements)
                .then(|| format!("preemptions {preemptions}")),
            job.between_statements.then(|| "events between any two statements".into()),
            (!self.tables.links.is_empty()).then(|| format!("slots {slots}")),
            self.reaches("verify_reading").then(|| format!("sensor in {}", listed(&readings))),
            self.reaches("verify_random").then(|| {
                if randoms.is_empty() {
                    "random fresh".into()
                } else {
                    format!("random in {}", listed(&randoms))
                }
            }),
            (!annotation.assumptions.is_empty()).then(|| "only states that `assume` allows".into()),
        ];
        let limits = Vec::from_iter(limits.into_iter().flatten());
        words.extend((!limits.is_empty()).then(|| format!("bounds: {}", limits.join("; "))));

        let braced = |parts: Vec<String>| format!("{{{}}}", parts.join(", "));
        let is_one = tinyos == TinyOs::One;
        // What the application never reads need not be tried both ways.
        let reads_destination =
            is_one || self.reaches("AMPacket.destination") || self.reaches("AMPacket.isForMe");
        let row = row! {
            has_intruder: has_intruder,
            store: store.unwrap_or(UNLIMITED),
            injections: injections.unwrap_or(UNLIMITED),
            mismatches: mismatches.unwrap_or(UNLIMITED),
            spoofs_source: self.reaches("AMPacket.source") || !job.models.is_empty(),
            spoofs_destination: reads_destination || !job.models.is_empty(),
            is_ordered: annotation.is_ordered,
            budget: braced(faults.iter().map(|it| it.0.to_string()).collect()),
            targets: braced(faults.iter().map(|it| format!("{:#x}", it.1)).collect()),
            preemptions: preemptions,
            firings: firings.unwrap_or(-1),
            between_statements: job.between_statements,
            checks_overflow: annotation.checks_overflow,
            is_tinyos_1: is_one,
            first_reading: self.keep(&readings),
            readings: readings.len(),
            first_random: self.keep(&randoms),
            randoms: randoms.len(),
        };
        let queue = if is_one { 8 } else { self.extractor.program().tasks.len() + 1 };
        let faults = faults.iter().map(|it| it.0 as u32).sum();
        Ok(Bounds { row, slots, queue, has_intruder, has_interrupts, faults, words })
    }
}

/// As the annotation would have it.
pub fn listed(values: &[i64]) -> String {
    let runs =
        values.chunk_by(|one, next| one.checked_add(1) == Some(*next)).map(|run| match run {
            [first, _, .., last] => format!("{first}..{last}"),
            _ => Vec::from_iter(run.iter().map(i64::to_string)).join(", "),
        });
    format!("{{{}}}", Vec::from_iter(runs).join(", "))
}
