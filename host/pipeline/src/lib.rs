//! Joins sources, the simulator, the capture file and the decoder into one run. Internal to
//! motetrace: this API may change in any release.
#![forbid(unsafe_code)]

mod back_end;
mod backlog;
mod checking;
mod clock;
mod collect;
pub mod conform;
mod cut;
mod delays;
mod draft;
mod error;
pub mod export;
mod files;
pub mod forward;
mod inputs;
mod listen;
mod live;
mod log;
pub mod mining;
mod moment;
mod network;
mod paced;
mod parts;
mod player;
mod probes;
#[cfg(unix)]
mod pty;
mod queue;
mod recall;
mod reconnect;
mod recorder;
mod reframing;
mod replay;
pub mod report;
mod run;
mod simulate;
mod simulator;
mod sources;
mod splice;
pub mod statistics;
mod steering;
mod store;
mod stored;
mod topology;
pub mod verifying;
mod whereabouts;
mod window;
mod witness;

pub use back_end::{BackEnd, BackEnds, Through};
pub use checking::Specification;
pub use cut::Cut;
pub use draft::Draft;
pub use error::Error;
pub use live::{Capture, Role, deliver};
pub use moment::Bound;
pub use network::Network;
pub use paced::Paced;
pub use parts::{Destination, Rotation};
pub use probes::Refusal;
pub use replay::Replay;
pub use run::View;
pub use simulate::{Pace, Simulation};
pub use simulator::Simulator;
pub use store::record;
pub use window::Bounds;
