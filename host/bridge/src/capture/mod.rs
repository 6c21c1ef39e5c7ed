//! The capture file: entries as MCAP messages. `docs/capture-file.md` specifies it.

mod read;
pub mod seek;
mod write;

pub use read::Reader;
pub use write::Writer;

/// The version of the capture format.
pub const VERSION: u32 = 1;
/// The MCAP header's `profile` is this and the version.
const PROFILE: &str = "motetrace/";

/// What a message takes in a chunk beside its data.
pub const MESSAGE_BYTES: usize = 31;

/// Channels have fixed ids, so that a message can be read even if its channel's record is lost.
mod channel {
    pub const CONTROL: u16 = 1;
    pub const TABLE: u16 = 2;
    pub const TICK: u16 = 3;
    pub const PROBE: u16 = 4;
    pub const CHECKPOINT: u16 = 5;
    pub const RELAYED: u16 = 6;
    /// That of source 0. The others follow.
    pub const FIRST_SOURCE: u16 = 256;
}

/// Whether a file that starts with these bytes is an MCAP file.
pub fn is_capture(start: &[u8]) -> bool {
    start.starts_with(mcap::MAGIC)
}

/// Why a capture cannot be written or read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("it is not a capture of motetrace's")]
    Foreign,
    #[error("it has format {0}, and this motetrace reads {VERSION}\n  help: use a newer release")]
    Newer(u32),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Mcap(mcap::McapError),
}

impl From<mcap::McapError> for Error {
    fn from(error: mcap::McapError) -> Self {
        match error {
            mcap::McapError::Io(error) => Self::Io(error),
            other => Self::Mcap(other),
        }
    }
}
