//! A progress bar on a terminal, and the notices above it.

use crate::printer;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use motetrace_events::{Notice, Severity};
use motetrace_mine::Observer;
use std::time::{Duration, Instant};

/// Work that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);
const MAX_TOLD: usize = 50;

pub struct Meter {
    start: Instant,
    bar: Option<(ProgressBar, &'static str)>,
    /// Reading the clock costs more than some steps do, so only some reports are looked at.
    next: (&'static str, usize),
    /// Whether a notice was an error.
    pub has_failed: bool,
    /// The first notices, for a report.
    pub told: Vec<Notice>,
}

impl Meter {
    pub fn new() -> Self {
        Self {
            start: Instant::now(),
            bar: None,
            next: ("", 0),
            has_failed: false,
            told: Vec::new(),
        }
    }

    /// Makes room for the output.
    pub fn clear(&mut self) {
        (self.bar, self.start) = (None, Instant::now());
    }
}

impl Observer for Meter {
    fn progress(&mut self, stage: &'static str, done: usize, of: usize) {
        let stride = if of == 0 { 4096 } else { of / 2000 };
        if self.next.0 == stage && done.abs_diff(self.next.1) < stride {
            return;
        }
        self.next = (stage, done);
        if self.start.elapsed() < PATIENCE {
            return;
        }
        self.bar.take_if(|(_, shown)| *shown != stage);
        let (bar, _) = self.bar.get_or_insert_with(|| {
            let layout = if of == 0 {
                "{msg} {human_pos}"
            } else {
                "{msg} [{bar:30}] {percent}% ({eta} left)"
            };
            let style =
                ProgressStyle::with_template(layout).unwrap_or(ProgressStyle::default_bar());
            let bar = ProgressBar::new(of as u64).with_style(style.progress_chars("=> "));
            (bar.with_message(stage).with_finish(ProgressFinish::AndClear), stage)
        });
        bar.set_position(done as u64);
    }

    fn notice(&mut self, notice: Notice) {
        self.has_failed |= notice.severity == Severity::Error;
        self.bar = None;
        printer::notice(&notice);
        self.told.extend((self.told.len() < MAX_TOLD).then_some(notice));
    }
}
