//! `--tui`: the full screen, and what is printed once it has gone.

use crate::signals;
use anyhow::anyhow;
use motetrace_events::{Output, Severity};
use motetrace_tui::Screen;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// So many alarms, and as many notices, are printed after the screen.
const MAX_KEPT: usize = 1000;

pub struct Tui {
    pub screen: Screen,
    /// What must outlast the screen.
    kept: Vec<Output>,
    /// Of notices, and of findings.
    counts: [usize; 2],
}

fn unfit(cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("--tui needs a terminal, but {cause}\n  help: leave it out, or over ssh use `ssh -t`")
}

/// Fails before anything else is begun.
pub fn check(is_wanted: bool) -> anyhow::Result<()> {
    if is_wanted { Screen::check().map_err(unfit) } else { Ok(()) }
}

impl Tui {
    /// Also gives the flag that ends the run.
    pub fn open(has_colours: bool) -> anyhow::Result<(Self, Arc<AtomicBool>)> {
        let restored = Arc::<AtomicBool>::default();
        let stop = signals::stop_flag_for_screen(restored.clone())?;
        let screen = Screen::open(has_colours, stop.clone(), restored)
            .map_err(|cause| unfit(format!("its keys cannot be read: {cause}")))?;
        Ok((Self { screen, kept: Vec::new(), counts: [0; 2] }, stop))
    }

    pub fn show(&mut self, output: &Output) {
        self.screen.show(output);
        let count = match output {
            Output::Notice(_) => &mut self.counts[0],
            Output::Alarm(_) | Output::Anomaly(_) => &mut self.counts[1],
            _ => return,
        };
        *count += 1;
        self.kept.extend((*count <= MAX_KEPT).then(|| output.clone()));
    }

    /// Restores the terminal, and gives the alarms and notices.
    pub fn close(self) -> impl Iterator<Item = Output> {
        drop(self.screen);
        let more: usize = self.counts.iter().map(|count| count.saturating_sub(MAX_KEPT)).sum();
        let note =
            Severity::Note.notice(format!("{more} later alarms and notices are not repeated"));
        self.kept.into_iter().chain((more > 0).then(|| note.into()))
    }
}
