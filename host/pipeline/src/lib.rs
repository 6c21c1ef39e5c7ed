//! Joins sources, the simulator, the capture file and the decoder into one run. Internal to
//! motetrace: this API may change in any release.
#![forbid(unsafe_code)]

mod delays;
mod error;
mod inputs;
mod live;
mod network;
mod probes;
#[cfg(unix)]
mod pty;
mod recall;
mod replay;
mod run;
mod simulate;
mod simulator;
mod sources;
mod store;
mod topology;

pub use error::Error;
pub use live::Capture;
pub use network::Network;
pub use probes::Refusal;
pub use replay::Replay;
pub use run::View;
pub use simulate::{Pace, Simulation};
pub use simulator::Simulator;
pub use store::Destination;
