//! How large each kind of file may be that is read whole. `docs/limits.md` lists them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The largest size of one kind of file.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    kind: &'static str,
    mebibytes: u64,
}

impl Limit {
    /// An ELF, Intel HEX or S-record file.
    pub const IMAGE: Self = Self { kind: "an image", mebibytes: 64 };
    /// Parsing TOML takes many times its size.
    pub const NETWORK: Self = Self { kind: "a network or deployment file", mebibytes: 8 };
    /// MEDL, PEDL or SADL.
    pub const SCRIPT: Self = Self { kind: "a script", mebibytes: 1 };
    /// More than all the roots that a system trusts.
    pub const CREDENTIALS: Self = Self { kind: "a password, a key or certificates", mebibytes: 8 };
    /// One of which a report shows some lines.
    pub const SOURCE: Self = Self { kind: "a source file", mebibytes: 8 };
    /// The miner's marks, which are TOML too.
    pub const MARKS: Self = Self { kind: "a file of marks", mebibytes: 8 };
    /// What the miner has learnt.
    pub const MODEL: Self = Self { kind: "a miner's model", mebibytes: 256 };
    /// What `stats` has printed.
    pub const BASELINE: Self = Self { kind: "a baseline", mebibytes: 64 };
    /// Far above any that fits a mote.
    pub const NESC: Self = Self { kind: "a source file", mebibytes: 4 };
    /// A few macros can double each other without end.
    pub const PREPROCESSED: Self =
        Self { kind: "a source file with its headers and macros", mebibytes: 16 };
    /// FSP or `.aut`.
    pub const SYSTEM: Self = Self { kind: "a transition system", mebibytes: 1024 };

    /// Refuses so many bytes, if they are too many.
    pub fn check(self, bytes: u64) -> io::Result<()> {
        let Self { kind, mebibytes } = self;
        if bytes <= mebibytes << 20 {
            return Ok(());
        }
        let message = format!(
            "it has over {mebibytes} MiB, the limit for {kind}\n  help: see that it is the right \
             file, or make it smaller"
        );
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    }

    /// All of a stream, which may never end.
    pub fn read(self, input: impl Read) -> io::Result<Vec<u8>> {
        let (mut bytes, mut input) = (Vec::new(), input.take(self.mebibytes << 20));
        input.read_to_end(&mut bytes)?;
        let beyond = match input.limit() {
            0 => io::copy(&mut input.into_inner().take(1), &mut io::sink())?,
            _ => 0,
        };
        self.check(bytes.len() as u64 + beyond).map(|()| bytes)
    }

    /// Opens a file, unless its size already shows that it is too large.
    pub fn open(self, path: &Path) -> io::Result<File> {
        let file = File::open(path)?;
        self.check(file.metadata()?.len()).map(|()| file)
    }

    /// All of a file.
    pub fn read_file(self, path: &Path) -> io::Result<Vec<u8>> {
        self.read(self.open(path)?)
    }
}

#[test]
fn the_limit_itself_is_allowed() {
    let of = |bytes| Limit { kind: "a test", mebibytes: 1 }.read(io::repeat(0).take(bytes));
    assert_eq!(of(1 << 20).unwrap().len(), 1 << 20);
    assert_eq!(of((1 << 20) + 1).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
}
