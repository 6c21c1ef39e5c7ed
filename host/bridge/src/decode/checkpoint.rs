//! The decoder's state as bytes, so that decoding can start in the middle of a capture.
//!
//! In a cut, or a part whose predecessors are gone, nothing else says what came before. So each
//! later release must read every version that was ever stored, and the types that [`State`] holds
//! are frozen, however deep they lie.
//!
//! To add state, mark its field `#[serde(skip)]`, write it after `State` under the next version, and
//! have `resume` give it a default for the earlier ones. To change a frozen type, keep a copy of it
//! here, and convert from that. Store a cut of the new version in `tests/end_to_end/long/stored/`.

#[cfg(test)]
mod layout;

use super::Decoder;
use super::motes::{Hellos, Motes};
use super::source::Source;
use crate::SourceId;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Duration;

/// The first byte of the checkpoints that this release writes.
const VERSION: u8 = 1;

/// A checkpoint is damaged, or of a later release.
#[derive(Debug, thiserror::Error)]
#[error("a checkpoint is damaged, or from a later release of motetrace")]
pub struct UnknownCheckpoint;

#[derive(Serialize, Deserialize)]
struct State<S, M> {
    sources: S,
    motes: M,
    hellos: Hellos,
    senders: usize,
    timed: bool,
    radio: bool,
    shown: Duration,
}

impl Decoder {
    /// The state of the sources and the motes. It lacks the tables, the options, the probes, the
    /// totals, and the items that wait for earlier ones; none of those is later than the last entry.
    pub fn checkpoint(&self) -> Vec<u8> {
        let Self { sources, motes, run, .. } = self;
        let (hellos, radio, shown) = (run.hellos.clone(), run.options.radio, run.merge.shown);
        let (senders, timed) = (run.senders, run.timed);
        let state = State { sources, motes, hellos, senders, timed, radio, shown };
        // Only a writer that is full can fail.
        postcard::to_extend(&state, vec![VERSION]).unwrap_or_default()
    }

    /// Goes on from a checkpoint, once the run's first entries have been pushed.
    pub fn resume(&mut self, checkpoint: &[u8]) -> Result<(), UnknownCheckpoint> {
        let bytes = checkpoint.strip_prefix(&[VERSION]).ok_or(UnknownCheckpoint)?;
        let Ok((state, [])) = postcard::take_from_bytes(bytes) else {
            return Err(UnknownCheckpoint);
        };
        let State::<BTreeMap<SourceId, Source>, Motes> { sources, motes, hellos, .. } = state;
        let run = &mut self.run;
        (self.sources, self.motes, run.hellos) = (sources, motes, hellos);
        (run.senders, run.timed, run.merge.shown) = (state.senders, state.timed, state.shown);
        run.source_count = self.sources.len();
        run.options.radio |= state.radio;
        Ok(())
    }
}
