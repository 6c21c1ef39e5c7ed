//! Prints each result as it comes, and the progress in between.

use super::Telling;
use crate::options::OutputFormat;
use crate::printer::{has_colours, notice};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use motetrace_events::{Objective, Verdict, Verification};
use motetrace_formats::listing::Listing;
use motetrace_formats::{Printable, jsonl};
use motetrace_verify::Observer;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Teller {
    telling: Telling,
    listing: Listing,
    spinner: Option<ProgressBar>,
    stop: Arc<AtomicBool>,
}

impl Teller {
    pub fn new(telling: Telling) -> io::Result<Self> {
        let listing = Listing::new(has_colours(telling.color));
        Ok(Self { telling, listing, spinner: None, stop: crate::stop_flag()? })
    }

    fn print(
        &mut self,
        write: impl FnOnce(&mut Self, &mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut text = Vec::new();
        self.spinner = None;
        write(self, &mut text)?;
        // The exit status is still wanted when `head` has seen enough.
        let written = anstream::stdout().write_all(&text);
        written.or_else(
            |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
        )
    }

    pub fn finish(&mut self, verification: &Verification) -> io::Result<()> {
        self.print(|this, text| match this.telling.format {
            OutputFormat::Text => this.listing.verification(text, verification),
            OutputFormat::Jsonl => jsonl::verification(text, verification),
        })
    }
}

impl Observer for Teller {
    fn begin(&mut self, verification: &Verification) -> io::Result<()> {
        self.print(|this, text| match this.telling.format {
            OutputFormat::Text => this.listing.model(text, verification),
            OutputFormat::Jsonl => Ok(()),
        })
    }

    fn progress(&mut self, objective: &str, states: u64) -> bool {
        let spinner = self.spinner.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{elapsed:>4} {wide_msg}")
                .unwrap_or(ProgressStyle::default_spinner());
            ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear)
        });
        spinner.set_message(format!("{} states, for {}", HumanCount(states), Printable(objective)));
        !self.stop.load(Ordering::Relaxed)
    }

    fn objective(&mut self, objective: &Objective) -> io::Result<()> {
        let is_shown = objective.verdict == Verdict::Violated || self.telling.witness;
        let mut scenarios = objective.scenario.iter().filter(|_| is_shown);
        self.print(|this, text| match this.telling.format {
            OutputFormat::Text => {
                this.listing.objective(text, objective)?;
                scenarios.try_for_each(|it| this.listing.scenario(text, it, this.telling.all))
            }
            OutputFormat::Jsonl => {
                jsonl::objective(text, objective)?;
                scenarios.flat_map(|it| &it.items).try_for_each(|item| jsonl::item(text, item))
            }
        })?;
        objective.notices.iter().for_each(notice);
        Ok(())
    }
}
