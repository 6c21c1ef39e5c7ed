//! Makes sequences of what was collected.

use crate::corpus::{Corpus, UNTIMED};
use crate::cutting::{self, Cutter, Losses, Roles, Step};
use crate::names::{Names, Symbol};
use crate::shaping::{self, Shaper};
use crate::{Collector, Cut, Error, Observer, Recipe};
use motetrace_events::{Phase, Severity};
use wildmatch::WildMatch;

/// With more than one line of text to so many events, the user is told that it is left out.
const MUCH_TEXT: usize = 20;

/// The sequences of an input.
pub struct Study {
    /// What the input is called.
    pub(crate) input: String,
    pub(crate) names: Names,
    /// With the cut and the groups that were chosen.
    pub(crate) recipe: Recipe,
    pub(crate) shaper: Shaper,
    pub(crate) corpus: Corpus,
    pub(crate) losses: Losses,
}

fn lacks_times(cut: &Cut, tapes: &[Vec<Step>]) -> bool {
    let is_untimed = |step: &Step| matches!(step, Step::Event(_, UNTIMED));
    matches!(cut, Cut::Idle(_) | Cut::Time(_)) && tapes.iter().flatten().any(is_untimed)
}

impl Study {
    /// Cuts and shapes. `input` is for messages.
    pub fn new(
        input: &str,
        mut collector: Collector,
        mut recipe: Recipe,
        observer: &mut dyn Observer,
    ) -> Result<Self, Error> {
        collector.begin_input("");
        let Collector { mut names, reader, tapes, mut corpus, .. } = collector;
        corpus.streams = reader.streams;
        let mut seen = vec![0_usize; names.len()];
        corpus.patterns.iter().flatten().for_each(|&symbol| seen[symbol as usize] += 1);
        let mut traced = vec![0_usize; names.len()];
        for step in tapes.iter().flatten() {
            if let Step::Event(symbol, _) = *step {
                traced[symbol as usize] += 1;
                seen[symbol as usize] += 1;
            }
        }
        let is_kept = recipe.kept(&names);
        let kept = |counts: &[usize]| {
            counts.iter().zip(&is_kept).filter(|it| *it.1).map(|it| it.0).sum::<usize>()
        };
        if seen.iter().all(|&count| count == 0) {
            return Err(Error::NoEvents(input.into()));
        } else if kept(&seen) == 0 {
            return Err(Error::AllFiltered(input.into()));
        } else if reader.texts * MUCH_TEXT > traced.iter().sum() {
            let message = format!(
                "{input} has lines of text that are no events, and are not mined: {}",
                reader.texts
            );
            let help = "make events of them with --pattern NAME=REGEX, or pass --lines if each line is a sequence";
            observer.notice(Severity::Warning.notice(message).help(help));
        }
        let shaper = Shaper::new(&Recipe::default(), &mut names);
        let mut study = Self {
            input: input.into(),
            names,
            recipe: recipe.clone(),
            shaper,
            corpus,
            losses: Losses::default(),
        };
        if kept(&traced) > 0 {
            let marked =
                recipe.cut_of_marks.take().filter(|cut| study.can_cut(cut, &tapes, &traced));
            let cut = recipe.cut.get_or_insert_with(|| {
                let reason = if marked.is_some() { ", as for the marks" } else { "" };
                let cut = marked.unwrap_or_else(|| cutting::choose(&tapes, &study.names, &is_kept));
                let note = Severity::Note.notice(format!("cutting {input} by `{cut}`{reason}"));
                observer.notice(note.help("choose another cut with --cut"));
                cut
            });
            study.cut(cut, tapes, &traced, kept(&traced), observer)?;
        }
        study.corpus.rewrite(|events| events.retain(|&symbol| is_kept[symbol as usize]));
        if std::mem::take(&mut recipe.merge) {
            recipe.groups = shaping::find_groups(&study.corpus.patterns, &study.names);
        }
        if recipe.collapse || !recipe.groups.is_empty() {
            study.shaper = Shaper::new(&recipe, &mut study.names);
            study.corpus.rewrite(|events| study.shaper.shape(events));
        }
        study.recipe = recipe;
        Ok(study)
    }

    /// Warns of each filter that matches no event, and so may be misspelt.
    pub fn check_filters(&self, observer: &mut dyn Observer) {
        for filter in self.recipe.names.iter().chain(&self.recipe.ignored) {
            let pattern = WildMatch::new(filter.trim());
            if !self.names.symbols().any(|symbol| pattern.matches(self.names.split(symbol).0)) {
                observer.notice(
                    Severity::Warning.notice(format!("no event matched the name `{filter}`")),
                );
            }
        }
    }

    /// A cut may be meant for other firmware.
    fn can_cut(&self, cut: &Cut, tapes: &[Vec<Step>], traced: &[usize]) -> bool {
        !lacks_times(cut, tapes) && self.check_markers(cut, traced, &mut Vec::new()).is_ok()
    }

    fn cut(
        &mut self,
        cut: &Cut,
        tapes: Vec<Vec<Step>>,
        traced: &[usize],
        events: usize,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        if lacks_times(cut, &tapes) {
            return Err(Error::NoTimes(self.input.clone(), cut.to_string()));
        }
        self.check_markers(cut, traced, observer)?;
        let (mut roles, mut inside, mut stopped) = (Roles::default(), 0, Vec::new());
        roles.update(cut, &mut self.names, |name| self.recipe.keeps(name));
        for (stream, tape) in tapes.into_iter().enumerate() {
            let mut cutter = Cutter::default();
            let mut give = |position, sequence: &[Symbol]| {
                inside += sequence.len();
                self.corpus.add(stream, position, sequence);
            };
            tape.into_iter().for_each(|step| cutter.push(cut, &roles, step, &mut give));
            stopped.extend(cutter.finish(&mut give).map(|time| (time, stream)));
            self.losses.set_aside += cutter.losses.set_aside;
            self.losses.unfinished += cutter.losses.unfinished;
        }
        let stopped =
            stopped.into_iter().map(|(time, stream)| (time, &self.corpus.streams[stream]));
        cutting::stop_warning(stopped.collect()).into_iter().for_each(|it| observer.notice(it));
        let Losses { set_aside, unfinished } = self.losses;
        if self.corpus.instances.is_empty() {
            return Err(Error::NoSequence {
                input: self.input.clone(),
                cut: cut.to_string(),
                set_aside,
                unfinished,
            });
        }
        if 4 * inside < 3 * events && !matches!(cut, Cut::Span(_)) {
            let message = format!(
                "{} of the {events} events of {} are in no whole sequence, and are not mined",
                events - inside,
                self.input
            );
            let help = "cut at an event that every node has to the end, or trace less so that fewer records are lost";
            observer.notice(Severity::Warning.notice(message).help(help));
        }
        Ok(())
    }

    /// One marker of several may belong to nodes that this run lacks.
    fn check_markers(
        &self,
        cut: &Cut,
        traced: &[usize],
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let (markers, what) = match cut {
            Cut::Marker(names) => (names, "event"),
            Cut::Span(names) => (names, "span"),
            _ => return Ok(()),
        };
        let fits = |&symbol: &Symbol| {
            traced[symbol as usize] > 0
                && (what == "event" || self.names.split(symbol).1 == Some(Phase::Enter))
        };
        let mut known = Vec::from_iter((0..traced.len() as Symbol).filter(fits));
        known.sort_by_key(|&symbol| std::cmp::Reverse(traced[symbol as usize]));
        let name = |&symbol: &Symbol| self.names.split(symbol).0;
        let is_absent = |marker: &&String| {
            let pattern = WildMatch::new(marker);
            !known
                .iter()
                .any(|it| pattern.matches(name(it)) || pattern.matches(self.names.text(*it)))
        };
        let absent = Vec::from_iter(markers.iter().filter(is_absent));
        for &marker in &absent {
            let alike =
                known.iter().map(name).find(|name| strsim::jaro_winkler(marker, name) > 0.85);
            let help = match (alike, &known[..]) {
                (Some(name), _) => format!("did you mean `{name}`?"),
                (None, []) => "it has no spans; use --cut marker:EVENT".into(),
                (None, _) => format!(
                    "its commonest are {}",
                    Vec::from_iter(known.iter().take(8).map(name)).join(", ")
                ),
            };
            if absent.len() == markers.len() {
                return Err(Error::NoMarker {
                    input: self.input.clone(),
                    what,
                    name: marker.clone(),
                    help,
                });
            }
            let message = format!("{} has no {what} `{marker}` to cut at", self.input);
            observer.notice(Severity::Warning.notice(message).help(help));
        }
        Ok(())
    }
}
