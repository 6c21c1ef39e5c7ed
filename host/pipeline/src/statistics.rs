//! Reads runs for their statistics.

use crate::files::{start_of, text_of};
use crate::{Bounds, Error, Replay, View};
use motetrace_events::{Notice, Output, Summary};
use motetrace_formats::filter::Filter;
use motetrace_stats::{Baseline, Flows, Lost, Points, Row};
use motetrace_text::Limit;
use std::io;
use std::path::Path;

/// What is known before the end of the input.
pub enum News<'a> {
    /// Of the input.
    Notice(&'a Notice),
    /// A packet that was followed.
    Lost(Lost),
}

/// Counts runs, and follows their packets if it is asked to.
pub struct Statistics<'a> {
    /// Of the rows that are wanted.
    pub filter: Filter,
    /// Of `--flow`.
    pub flows: Option<Flows>,
    /// Is told what happens.
    pub tell: &'a mut dyn FnMut(News) -> io::Result<()>,
}

struct Counter<'a, 'b> {
    statistics: &'a mut Statistics<'b>,
    points: Points,
    lost: Vec<Lost>,
}

impl Counter<'_, '_> {
    fn tell_lost(&mut self) -> io::Result<()> {
        self.lost.drain(..).try_for_each(|lost| (self.statistics.tell)(News::Lost(lost)))
    }
}

impl View for Counter<'_, '_> {
    fn begin_input(&mut self, _: &str) {
        self.points.end_run();
        self.statistics.flows.iter_mut().for_each(|flows| flows.end_run(&mut self.lost));
    }

    fn show(&mut self, output: &Output) -> io::Result<()> {
        let Statistics { filter, flows, tell } = &mut *self.statistics;
        match output {
            Output::Notice(notice) => tell(News::Notice(notice))?,
            // The filter notes what has matched. What it leaves out still has its share.
            Output::Item(item) => _ = filter.shows(item),
            _ => {}
        }
        self.points.take(output);
        flows.iter_mut().for_each(|flows| flows.take(output, &mut self.lost));
        self.tell_lost()
    }
}

impl Statistics<'_> {
    /// Reads all inputs.
    pub fn of(&mut self, replay: &Replay) -> Result<(Vec<Row>, Summary), Error> {
        let (mut rows, summary) = self.all_of(replay)?;
        rows.retain(|row| self.wants(row));
        Ok((rows, summary))
    }

    fn all_of(&mut self, replay: &Replay) -> Result<(Vec<Row>, Summary), Error> {
        let mut counter = Counter { statistics: self, points: Points::default(), lost: Vec::new() };
        let summary = replay.run(&mut counter)?;
        counter.begin_input("");
        counter.tell_lost().map_err(Error::View)?;
        Ok((counter.points.rows(), summary))
    }

    /// Reads what `stats` has printed, or else all of a run, as `replay` reads its own.
    pub fn baseline(&mut self, path: &Path, replay: &Replay) -> Result<Baseline, Error> {
        let name = path.display().to_string();
        // A pipe can be read only once, and so has to be the first.
        let is_run = path.is_file() && !Baseline::is_one(&start_of(path).unwrap_or_default());
        let baseline = if is_run {
            let (inputs, bounds) = (vec![path.into()], Bounds::default());
            Baseline(self.all_of(&Replay { inputs, bounds, ..replay.clone() })?.0)
        } else {
            let text = text_of(path, Limit::BASELINE)?;
            if !path.is_file() && !Baseline::is_one(&text) {
                return Err(Baseline::piped_run(&name).into());
            }
            let (baseline, warning) = Baseline::read(&name, &text)?;
            warning.iter().try_for_each(|it| (self.tell)(News::Notice(it))).map_err(Error::View)?;
            baseline
        };
        Ok(baseline.narrowed(&name, |row| self.wants(row))?)
    }

    fn wants(&self, row: &Row) -> bool {
        self.filter.shows_node(&row.node) && self.filter.shows_name(&row.name)
    }
}
