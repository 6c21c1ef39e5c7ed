//! Takes a back end's requests to the motes of a live or simulated run. A replay has none of this.

use crate::Error;
use crate::run::Run;
use crate::store::Store;
use motetrace_bridge::steer::Commander;
use motetrace_bridge::{Content, Control, Entry, SourceId};
use motetrace_events::{Request, Severity};
use std::time::Duration;

/// Bytes for a source.
pub type Outgoing = (SourceId, Vec<u8>);

pub struct Steering {
    /// Only if the user has asked for steering.
    commander: Option<Commander>,
    has_noted: bool,
    time: Duration,
}

impl Steering {
    /// `seed` tells this run's commands from those of earlier runs.
    pub fn new(is_on: bool, seed: u32) -> Self {
        let commander = is_on.then(|| Commander::new(seed));
        Self { commander, has_noted: false, time: Duration::ZERO }
    }

    /// Records an entry and the commands that follow from it, and gives those for sending.
    pub fn record(
        &mut self,
        entry: Entry,
        store: &mut Store,
        run: &mut Run<'_>,
    ) -> Result<Vec<Outgoing>, Error> {
        self.time = self.time.max(entry.time);
        let moment = (self.time, matches!(entry.content, Content::Tick));
        store.record(entry, run)?;
        let requests = run.view.requests();
        let Some(commander) = &mut self.commander else {
            return self.decline(requests.first(), run).map(|()| Vec::new());
        };
        let mut outgoing = Vec::new();
        for control in commander.advance(requests, &run.decoder, moment) {
            if let Control::Command(sent) = &control {
                outgoing.push((sent.source, sent.bytes.clone()));
            }
            store.record(control.at(self.time), run)?;
        }
        Ok(outgoing)
    }

    /// Records what is left undone at the run's end.
    pub fn finish(&mut self, store: &mut Store, run: &mut Run<'_>) -> Result<(), Error> {
        let mut outcomes = self.commander.iter_mut().flat_map(Commander::finish);
        outcomes.try_for_each(|outcome| store.record(outcome.at(self.time), run))
    }

    fn decline(&mut self, request: Option<&Request>, run: &mut Run<'_>) -> Result<(), Error> {
        let Some(Request { node, action, .. }) = request.filter(|_| !self.has_noted) else {
            return Ok(());
        };
        self.has_noted = true;
        let message = format!(
            "the script invokes `{action}` on node {node}; with --steer, actions are sent to the motes"
        );
        run.view.show(&Severity::Note.notice(message).into()).map_err(Error::View)
    }
}
