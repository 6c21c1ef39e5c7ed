use motetrace_protocol::Identity;
use motetrace_protocol::control::Control;
use motetrace_protocol::record::{FIRST_LONG_ID, LONG_IDS, SHORT_IDS};
use motetrace_protocol::table::{self, Build, Entry};
use std::collections::BTreeMap;

/// A table of trace points that has been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    bytes: Vec<u8>,
    identity: Identity,
}

/// Why a table is of no use.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum TableError {
    #[error("{0}\n  help: build the firmware again, or use a newer motetrace if it is newer")]
    Format(#[from] table::Error),
    #[error(
        "there are more than {SHORT_IDS} trace points with one-byte ids, or {LONG_IDS} with \
         two-byte ids\n  help: leave some out with MOTETRACE_LEVEL or MOTETRACE_GROUPS_OFF"
    )]
    TooMany,
    #[error("two trace points have the id {0:#x}\n  help: build the firmware again")]
    Duplicate(u16),
    #[error("defmt's table cannot be read: {0}")]
    Defmt(String),
}

impl Table {
    /// Checks the contents of the table's section.
    pub fn parse(bytes: Vec<u8>) -> Result<Self, TableError> {
        let (mut flash, mut code_sum) = (BTreeMap::new(), None);
        let mut add = |id: u16, bytes: [u8; 3]| {
            let long = FIRST_LONG_ID..FIRST_LONG_ID + LONG_IDS;
            if id >= SHORT_IDS.into() && !long.contains(&id) {
                return Err(TableError::TooMany);
            }
            flash.insert(id, bytes).map_or(Ok(()), |_| Err(TableError::Duplicate(id)))
        };
        for entry in table::entries(&bytes) {
            match entry? {
                Entry::TracePoint(point) => add(point.id, point.flash)?,
                Entry::Control(Control { id, flash: [a, b, c, d, e, f], .. }) => {
                    add(id, [a, b, c])?;
                    add(id + 1, [d, e, f])?;
                }
                Entry::CodeSum(sum) => code_sum = Some(sum),
                _ => {}
            }
        }
        let covered = flash.into_values().flatten().chain(code_sum.into_iter().flatten());
        let identity = covered.fold(Identity::EMPTY, Identity::with);
        Ok(Self { bytes, identity })
    }

    /// The section's contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What a mote that runs this firmware says in its hello.
    pub fn identity(&self) -> Identity {
        self.identity
    }

    /// All entries.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        table::entries(&self.bytes).flatten()
    }

    /// What the firmware was built for.
    pub fn build(&self) -> Option<Build<'_>> {
        self.entries().find_map(|entry| match entry {
            Entry::Build(build) => Some(build),
            _ => None,
        })
    }
}
