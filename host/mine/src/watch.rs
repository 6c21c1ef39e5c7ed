//! Holds a run against a model as it goes.

use crate::corpus::Position;
use crate::cutting::{self, Cutter, Reader, Roles, Step};
use crate::explain::Explainer;
use crate::model::Judgement;
use crate::names::{Names, Symbol};
use crate::shaping::Shaper;
use crate::{Cut, Error, Mark, Marks, Model};
use foldhash::HashMap;
use motetrace_events::{Anomaly, Mined, Output, Severity};

/// With so many events in the sequences that it remembers, it forgets them, and counts afresh.
const MAX_REMEMBERED: usize = 1 << 22;

/// Flags each unusual sequence when it ends.
pub struct Watch {
    model: Model,
    cut: Cut,
    names: Names,
    roles: Roles,
    shaper: Shaper,
    explainer: Explainer,
    marks: HashMap<Vec<Symbol>, Mark>,
    reader: Reader,
    cutters: Vec<Cutter>,
    steps: Vec<(usize, Step)>,
    /// The sequences that the good run lacks, with how often each has occurred.
    seen: HashMap<Vec<Symbol>, (Judgement, u64)>,
    remembered: usize,
    totals: Mined,
}

impl Watch {
    /// Sequences that are marked harmless are not flagged.
    pub fn new(model: Model, marks: &Marks) -> Result<Self, Error> {
        let (cut, mut names) = (model.recipe.cut.clone().ok_or(Error::NoCut)?, model.names.clone());
        let shaper = Shaper::new(&model.recipe, &mut names);
        Ok(Self {
            marks: marks.shaped(&mut names, &shaper),
            explainer: Explainer::of_good_run(model.sample(), &mut Vec::new()),
            totals: Mined {
                cut: Some(cut.to_string()),
                scorings: model.scorings(),
                flagged: Some(0),
                ..Mined::default()
            },
            roles: Roles::default(),
            reader: Reader::default(),
            cutters: Vec::new(),
            steps: Vec::new(),
            seen: HashMap::default(),
            remembered: 0,
            model,
            cut,
            names,
            shaper,
        })
    }

    /// Takes the next output, and adds what it finds.
    pub fn take(&mut self, output: &Output, found: &mut Vec<Output>) {
        self.reader.take(output, &mut self.names, &mut self.steps);
        self.follow(false, found);
    }

    /// Ends the run.
    pub fn finish(&mut self, found: &mut Vec<Output>) -> Mined {
        self.reader.begin("", &mut self.steps);
        self.follow(true, found);
        let mut totals = self.totals.clone();
        for cutter in &self.cutters {
            totals.set_aside += cutter.losses.set_aside;
            totals.unfinished += cutter.losses.unfinished;
        }
        if totals.sequences + totals.harmless == 0 {
            let warning = Severity::Warning
                .notice(format!("cut by `{}`, the run had no whole sequence to mine", self.cut));
            found.push(warning.help("run for longer, or use a model of this firmware").into());
        }
        totals
    }

    fn follow(&mut self, is_end: bool, found: &mut Vec<Output>) {
        self.roles.update(&self.cut, &mut self.names, |name| self.model.recipe.keeps(name));
        self.cutters.resize_with(self.reader.streams.len(), Cutter::default);
        let mut whole = Vec::new();
        for (stream, step) in self.steps.drain(..) {
            let mut give =
                |position, events: &[Symbol]| whole.push((stream, position, events.to_vec()));
            self.cutters[stream].push(&self.cut, &self.roles, step, &mut give);
        }
        let mut stopped = Vec::new();
        for (stream, cutter) in self.cutters.iter_mut().enumerate().take_while(|_| is_end) {
            let mut give =
                |position, events: &[Symbol]| whole.push((stream, position, events.to_vec()));
            stopped
                .extend(cutter.finish(&mut give).map(|time| (time, &self.reader.streams[stream])));
        }
        found.extend(cutting::stop_warning(stopped).map(Output::from));
        for (stream, position, events) in whole {
            found.extend(self.judge(stream, position, events).map(|it| Output::Anomaly(it.into())));
        }
    }

    fn judge(
        &mut self,
        stream: usize,
        position: Position,
        mut events: Vec<Symbol>,
    ) -> Option<Anomaly> {
        self.shaper.shape(&mut events);
        let mark = self.marks.get(&events).copied();
        if mark == Some(Mark::Harmless) {
            self.totals.harmless += 1;
            return None;
        }
        self.totals.sequences += 1;
        if self.model.patterns.find(&events).is_some() {
            return None;
        }
        if self.remembered > MAX_REMEMBERED {
            self.seen.clear();
            self.remembered = 0;
        }
        let (judgement, count) = self.seen.entry(events.clone()).or_insert_with(|| {
            self.remembered += events.len() + 16;
            (self.model.judge(&events), 0)
        });
        *count += 1;
        let Judgement { score, scores, flagged } = judgement.flagged.then(|| judgement.clone())?;
        *self.totals.flagged.get_or_insert(0) += 1;
        Some(Anomaly {
            rank: None,
            score,
            scores,
            count: *count,
            flagged,
            is_bug: mark == Some(Mark::Bug),
            at: self.reader.streams[stream].at(position),
            why: (*count == 1)
                .then(|| self.explainer.explain(&events, 1, &self.names, |_| true).into()),
            events: self.names.texts(&events),
        })
    }
}
