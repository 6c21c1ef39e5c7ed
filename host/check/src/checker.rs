//! Checks the runs of a stream, one after the other.

use crate::feed::Feed;
use crate::scale::Scale;
use crate::source::Mistake;
use crate::{Script, catalogue};
use motetrace_events::{
    Beginning, Blame, Catalogue, Check, Fact, Item, Kind, Node, Notice, Output, Progress, Report,
    Request, Severity, Unit,
};
use std::sync::Arc;

/// How to check.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Whether to give alarms while a node is silent, as a live run needs, and to revise them later.
    pub is_prompt: bool,
    /// Whether its requests will be carried out.
    pub will_steer: bool,
    /// Whether to stop at the first alarm that is certain.
    pub fail_fast: bool,
    /// Whether a check that was never put to the test holds.
    pub allow_unexercised: bool,
    /// The only nodes to check, if there are any.
    pub nodes: Vec<Node>,
}

/// Takes a stream, and finds a script's alarms in it. It does no I/O and reads no clock.
pub struct Checker {
    script: Script,
    settings: Settings,
    run: Run,
    report: Option<Report>,
    requests: Vec<Request>,
    /// Why a part of the input could not be read.
    unread: Option<String>,
    has_failed: bool,
    is_violated: bool,
}

#[derive(Default)]
struct Run {
    beginning: Option<Beginning>,
    catalogues: Vec<Arc<Catalogue>>,
    nodes: Vec<(Node, bool)>,
    unit: Option<Unit>,
    is_inexact: bool,
    /// It is made once the facts that come first have come.
    feed: Option<Box<Feed>>,
}

impl Checker {
    /// One that has seen nothing.
    pub fn new(script: Script, settings: Settings) -> Self {
        let (run, report, requests) = Default::default();
        Self {
            script,
            settings,
            run,
            report,
            requests,
            unread: None,
            has_failed: false,
            is_violated: false,
        }
    }

    /// Takes the next output, and adds its alarms and notices.
    #[inline]
    pub fn take(&mut self, output: &Output, found: &mut Vec<Output>) {
        match output {
            _ if self.is_done() => return,
            Output::Item(Item { node, .. })
            | Output::Progress(Progress::Heard { node, .. } | Progress::Reset { node, .. })
            | Output::Fact(Fact::Node { node, .. })
                if !self.settings.nodes.is_empty() && !self.settings.nodes.contains(node) =>
            {
                return;
            }
            Output::Item(item) => {
                if item.time.is_none() && matches!(item.kind, Kind::Event(_) | Kind::Text(_)) {
                    self.lack_times(found);
                }
                self.feed(found).into_iter().for_each(|feed| feed.item(item));
            }
            // The table that names the clock may be yet to come.
            Output::Progress(_)
                if self.run.feed.is_none()
                    && self.run.unit.is_none()
                    && self.counts_cycles().is_some() => {}
            Output::Progress(progress) => {
                self.feed(found).into_iter().for_each(|feed| feed.progress(progress))
            }
            Output::Fact(fact) => self.learn(fact, found),
            Output::Notice(notice) if notice.severity == Severity::Error => {
                self.unread.get_or_insert_with(|| notice.message.clone());
            }
            Output::Notice(_) | Output::Alarm(_) | Output::Anomaly(_) => {}
        }
        if self
            .run
            .feed
            .as_ref()
            .is_some_and(|feed| !feed.outbox.outputs.is_empty() || !feed.outbox.requests.is_empty())
        {
            self.collect(found);
        }
    }

    /// What the script has asked for since the last call.
    pub fn requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    /// Whether the rest of the stream can change nothing.
    #[inline]
    pub fn is_done(&self) -> bool {
        self.has_failed || self.is_violated && self.settings.fail_fast
    }

    /// Whether an alarm has been certain.
    pub fn is_violated(&self) -> bool {
        self.is_violated
    }

    /// Holds the script against the facts of a run that is yet to begin, and gives what is wrong.
    pub fn foresee(&self, facts: &[Fact]) -> Vec<Notice> {
        let (mut catalogues, mut units) = (Vec::new(), Vec::new());
        for fact in facts {
            match fact {
                Fact::Catalogue(catalogue) => catalogues.push(catalogue.clone()),
                Fact::Unit(unit) => units.push(*unit),
                _ => {}
            }
        }
        let mixed = units.iter().find_map(|unit| self.mixed_clocks(units[0], *unit));
        let mixed = mixed.map(|mistake| self.script.notice(mistake, Severity::Error));
        self.unknown_names(&catalogues).into_iter().chain(mixed).collect()
    }

    fn unknown_names(&self, catalogues: &[Arc<Catalogue>]) -> Vec<Notice> {
        let graph = &self.script.outline;
        let mut mistakes = catalogue::check_names(graph, catalogues);
        mistakes.extend(catalogue::check_controls(graph, catalogues, self.settings.will_steer));
        mistakes.into_iter().map(|mistake| self.script.notice(mistake, Severity::Error)).collect()
    }

    /// Ends the stream. After an error there is no report.
    pub fn finish(&mut self, found: &mut Vec<Output>) -> Option<Report> {
        if self.report.is_none() {
            self.run.beginning.get_or_insert_default();
        }
        self.end_run(found);
        let mut report = self.report.take().filter(|_| !self.has_failed)?;
        for check in &mut report.checks {
            let unread = self.unread.clone().map(|text| Blame { text, items: Vec::new() });
            check.hidden = check.hidden.take().or(unread);
            check.may_be_unexercised = self.settings.allow_unexercised;
            check.cut_short = self.is_done() && check.certain == 0;
        }
        Some(report)
    }

    fn collect(&mut self, found: &mut Vec<Output>) {
        if let Some(Feed { outbox, .. }) = self.run.feed.as_deref_mut() {
            found.append(&mut outbox.outputs);
            self.requests.append(&mut outbox.requests);
            self.requests.truncate(MAX_REQUESTS);
            self.has_failed |= outbox.has_failed;
            self.is_violated |= outbox.is_violated;
        }
    }

    fn fail(&mut self, mistake: Mistake, found: &mut Vec<Output>) {
        if !std::mem::replace(&mut self.has_failed, true) {
            found.push(self.script.notice(mistake, Severity::Error).into());
        }
    }

    /// Where the script first depends on what a bare number of time is.
    fn counts_cycles(&self) -> Option<crate::source::Span> {
        let needs = &self.script.outline.needs;
        needs.bare_delay.or(needs.time_value)
    }

    /// With durations that have units, `time(e)` is taken to be compared with those.
    fn mixed_clocks(&self, first: Unit, other: Unit) -> Option<Mistake> {
        let (Unit::Cycle { hz: first }, Unit::Cycle { hz }) = (first, other) else { return None };
        let needs = &self.script.outline.needs;
        let span = needs
            .bare_delay
            .or(needs.time_value.filter(|_| !needs.has_units))
            .filter(|_| first != hz)?;
        let message = format!("this counts cycles, but the motes run at {first} Hz and at {hz} Hz");
        Some(span.mistake(message, format!("say which is meant, as in --clock {first}")))
    }

    #[cold]
    fn lack_times(&mut self, found: &mut Vec<Output>) {
        let needs = &self.script.outline.needs;
        if let Some(span) = needs.timer.or(needs.time_value) {
            let name = self.run.beginning.as_ref().map_or("the input", |it| &it.name);
            let help =
                "record the port with `motetrace capture`, or give a log that states its times";
            self.fail(span.mistake(format!("this needs times, and {name} has none"), help), found);
        }
    }

    fn learn(&mut self, fact: &Fact, found: &mut Vec<Output>) {
        match fact {
            Fact::Run(beginning) => {
                self.end_run(found);
                self.run.beginning = Some(beginning.clone());
            }
            Fact::Catalogue(catalogue) if self.run.catalogues.contains(catalogue) => {}
            Fact::Catalogue(catalogue) => {
                self.run.catalogues.push(catalogue.clone());
                self.run.feed.iter_mut().for_each(|feed| feed.learn(&self.run.catalogues));
            }
            Fact::Unit(unit) => {
                let first = *self.run.unit.get_or_insert(*unit);
                self.mixed_clocks(first, *unit)
                    .into_iter()
                    .for_each(|mistake| self.fail(mistake, found));
            }
            Fact::Node { node, lossless } => self.run.nodes.push((node.clone(), *lossless)),
            Fact::Inexact => self.run.is_inexact = true,
        }
    }

    #[inline]
    fn feed(&mut self, found: &mut Vec<Output>) -> Option<&mut Feed> {
        if self.run.feed.is_none() && !self.has_failed {
            self.begin_run(found, true);
        }
        self.run.feed.as_deref_mut().filter(|_| !self.has_failed)
    }

    #[cold]
    fn begin_run(&mut self, found: &mut Vec<Output>, has_items: bool) {
        let mut errors = self.unknown_names(&self.run.catalogues);
        let (graph, run) = (&self.script.outline, self.run.beginning.as_ref());
        let left_out = catalogue::check_nodes(graph, run, &self.settings.nodes);
        errors.extend(left_out.map(|mistake| self.script.notice(mistake, Severity::Error)));
        self.has_failed |= !errors.is_empty();
        found.extend(errors.into_iter().map(Output::from));
        let needs = &self.script.outline.needs;
        match (needs.bare_delay, needs.time_value) {
            _ if self.run.unit.is_some() || !has_items => {}
            (Some(span), _) => {
                let help = "write a unit, as in 2s, or name the clock, as in --clock 7.3728MHz";
                self.fail(
                    span.mistake("this counts cycles, but the motes' clock is not known", help),
                    found,
                );
            }
            (None, Some(span)) => {
                let mistake = span.mistake(
                    "the motes' clock is not known, so this counts nanoseconds",
                    "to count cycles, pass --clock",
                );
                found.push(self.script.notice(mistake, Severity::Note).into());
            }
            (None, None) => {}
        }
        match self.script.compile(Scale::new(self.run.unit)) {
            _ if self.has_failed => {}
            Ok(graph) => {
                let Run { beginning, catalogues, nodes, is_inexact, feed, .. } = &mut self.run;
                let new = Feed::new(
                    graph,
                    beginning.clone().unwrap_or_default(),
                    nodes,
                    catalogues,
                    &self.settings,
                );
                feed.insert(new.into()).is_inexact = *is_inexact;
            }
            Err(mistake) => self.fail(mistake, found),
        }
    }

    fn end_run(&mut self, found: &mut Vec<Output>) {
        if self.run.feed.is_none() && self.run.beginning.is_some() && !self.has_failed {
            self.begin_run(found, false);
        }
        if let Some(feed) = self.run.feed.as_deref_mut().filter(|_| !self.has_failed) {
            let mut report = feed.finish();
            for check in
                report.checks.iter_mut().filter(|it| !feed.has_evidence() && it.certain == 0)
            {
                check.unexercised = Some("the trace is empty".into());
            }
            let catalogues = &self.run.catalogues;
            let known = catalogues.iter().flat_map(|it| it.points.iter()).chain(&feed.shapes.seen);
            let mut mistakes = catalogue::check_seen(&feed.graph, &Vec::from_iter(known.cloned()));
            let unknown = feed.graph.needs.nodes.iter().filter(|(node, _)| !feed.knows(node));
            mistakes.extend(unknown.take(1).map(|(node, span)| {
                span.mistake(
                    format!("node {node} is not in the trace"),
                    "the summary lists those that are",
                )
            }));
            self.collect(found);
            mistakes.retain(|_| !self.is_done());
            found.extend(
                mistakes
                    .into_iter()
                    .map(|mistake| self.script.notice(mistake, Severity::Warning).into()),
            );
            self.report = Some(add(self.report.take(), report));
        }
        self.run = Run::default();
    }
}

/// Where nobody takes the requests, as in a replay, they must not pile up.
const MAX_REQUESTS: usize = 65_536;

/// The counts are added up. The state at the end is the later run's.
fn add(earlier: Option<Report>, mut later: Report) -> Report {
    for (old, new) in earlier.into_iter().flat_map(|it| it.checks).zip(&mut later.checks) {
        let mut examples = [old.examples, std::mem::take(&mut new.examples)].concat();
        examples.sort_by_key(|alarm| alarm.doubt.is_some());
        examples.truncate(crate::engine::MAX_EXAMPLES);
        *new = Check {
            certain: old.certain + new.certain,
            uncertain: old.uncertain + new.uncertain,
            examples,
            hidden: old.hidden.or(new.hidden.take()),
            unexercised: old.unexercised.and(new.unexercised.take()),
            ..old
        };
    }
    later
}
