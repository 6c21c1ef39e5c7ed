//! The table of trace points: an ELF section that is never loaded onto the mote.
//!
//! It is a sequence of entries in any order, each of which states its version, kind and length,
//! since the linker joins those of many objects.

use crate::control::Control;
use crate::value::Type;
use core::fmt;

/// The ELF section that holds the table.
pub const SECTION: &str = ".motetrace";
/// The version of the entries that this crate reads.
pub const VERSION: u8 = 1;
/// The 16-bit `.data` symbol that holds the node id.
pub const NODE_ID_SYMBOL: &str = "MOTETRACE_NODE_ID";

/// The second byte of each kind of entry.
pub mod kind {
    /// A [`super::TracePoint`].
    pub const TRACE_POINT: u8 = 1;
    /// An [`super::Enum`].
    pub const ENUM: u8 = 2;
    /// A [`super::Build`].
    pub const BUILD: u8 = 3;
    /// An [`super::Entry::CodeSum`].
    pub const CODE_SUM: u8 = 4;
    /// A [`super::Function`].
    pub const FUNCTION: u8 = 5;
    /// A [`super::DefmtSymbol`].
    pub const DEFMT_SYMBOL: u8 = 6;
    /// A [`crate::control::Control`].
    pub const CONTROL: u8 = 7;
}

/// The names of the levels, by their number in an entry.
pub const LEVELS: [&str; 5] = ["trace", "debug", "info", "warn", "error"];

/// One entry of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry<'a> {
    /// A trace point.
    TracePoint(TracePoint<'a>),
    /// The names of an enum's variants.
    Enum(Enum<'a>),
    /// What the firmware was built for.
    Build(Build<'a>),
    /// A checksum of the code, which is then part of the identity.
    CodeSum([u8; 4]),
    /// The name of a function.
    Function(Function<'a>),
    /// A symbol of defmt's.
    DefmtSymbol(DefmtSymbol<'a>),
    /// Something that a command can name.
    Control(Control<'a>),
}

/// Names the value of a [`Type::Function`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function<'a> {
    /// Its address in words, as a function pointer has it.
    pub address: u16,
    /// Its name.
    pub name: &'a str,
}

/// What defmt's decoder needs of one of the ELF file's symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DefmtSymbol<'a> {
    /// Its address in the section `.defmt`, which is its index in a message.
    pub address: u16,
    /// Its source line, or 0.
    pub line: u32,
    /// Its source file, or nothing.
    pub file: &'a str,
    /// Its name.
    pub name: &'a str,
    /// The bytes that it names.
    pub value: &'a [u8],
}

/// Which end of a span a trace point marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// The span begins.
    Enter = 1,
    /// The span ends.
    Exit = 2,
}

/// Describes one trace point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TracePoint<'a> {
    /// The id in its records.
    pub id: u16,
    /// Its bytes in flash: the size of its arguments, then a hash of this entry.
    pub flash: [u8; 3],
    /// `None` for a plain event.
    pub phase: Option<Phase>,
    /// An index into [`LEVELS`].
    pub level: u8,
    /// Its source line, from 1.
    pub line: u32,
    /// Its name, which others may share.
    pub name: &'a str,
    /// Its group, or nothing.
    pub group: &'a str,
    /// Its source file, as the compiler named it.
    pub file: &'a str,
    arguments: &'a str,
}

impl<'a> TracePoint<'a> {
    /// The name and type of each argument, in the order of their bytes.
    pub fn arguments(&self) -> impl Iterator<Item = (&'a str, Type)> + use<'a> {
        parse_arguments(self.arguments).flatten()
    }
}

fn parse_arguments(text: &str) -> impl Iterator<Item = Option<(&str, Type)>> {
    text.split_terminator(',').map(|argument| {
        let (name, ty) = argument.split_once(':')?;
        Some((name, Type::parse(ty)?))
    })
}

/// Names the codes of a [`Type::Enum`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Enum<'a> {
    /// What the type of an argument refers to.
    pub key: u32,
    /// The type's name.
    pub name: &'a str,
    variants: &'a [u8],
}

impl<'a> Enum<'a> {
    /// Each variant's code and name.
    pub fn variants(&self) -> impl Iterator<Item = (u8, &'a str)> + use<'a> {
        let mut fields = Fields(self.variants);
        core::iter::from_fn(move || fields.variant())
    }
}

/// The settings that a host needs to simulate the firmware or to open its port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Build<'a> {
    /// The CPU's clock.
    pub clock_hz: u32,
    /// The link's baud rate.
    pub baud: u32,
    /// The number of the USART that carries the frames.
    pub uart: u8,
    /// The board's name.
    pub board: &'a str,
    /// The chip's name, as avr-gcc spells it.
    pub mcu: &'a str,
}

/// Why a table cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// An entry has a version that this crate does not read.
    UnknownVersion(u8),
    /// The entry at this offset is cut short or inconsistent.
    Malformed(usize),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownVersion(version) => {
                write!(f, "the table has version {version}, and only {VERSION} is known")
            }
            Self::Malformed(offset) => write!(f, "the table is damaged at byte {offset}"),
        }
    }
}

impl core::error::Error for Error {}

/// The entries of `table`, without those of unknown kinds. Ends after the first error.
pub fn entries(table: &[u8]) -> impl Iterator<Item = Result<Entry<'_>, Error>> {
    let mut rest = Fields(table);
    core::iter::from_fn(move || {
        loop {
            let offset = table.len() - rest.0.len();
            let entry = match rest.byte()? {
                0 => continue,
                VERSION => rest.entry().ok_or(Error::Malformed(offset)),
                version => Err(Error::UnknownVersion(version)),
            };
            if entry.is_err() {
                rest.0 = &[];
            }
            if let Some(entry) = entry.transpose() {
                return Some(entry);
            }
        }
    })
}

struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn long(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn text(&mut self) -> Option<&'a str> {
        let text = core::ffi::CStr::from_bytes_until_nul(self.0).ok()?.to_str().ok()?;
        self.0 = &self.0[text.len() + 1..];
        Some(text)
    }

    /// `None` if the entry is malformed, `Some(None)` if its kind is unknown.
    fn entry(&mut self) -> Option<Option<Entry<'a>>> {
        let kind = self.byte()?;
        let length = u16::from_le_bytes(self.array()?);
        let mut body = Fields(self.0.split_off(..usize::from(length))?);
        Some(match kind {
            kind::TRACE_POINT => Some(Entry::TracePoint(body.trace_point()?)),
            kind::ENUM => Some(Entry::Enum(body.enumeration()?)),
            kind::BUILD => Some(Entry::Build(Build {
                clock_hz: body.long()?,
                baud: body.long()?,
                uart: body.byte()?,
                board: body.text()?,
                mcu: body.text()?,
            })),
            kind::CODE_SUM => Some(Entry::CodeSum(body.array()?)),
            kind::FUNCTION => Some(Entry::Function(Function {
                address: u16::from_le_bytes(body.array()?),
                name: body.text()?,
            })),
            kind::DEFMT_SYMBOL => Some(Entry::DefmtSymbol(DefmtSymbol {
                address: u16::from_le_bytes(body.array()?),
                line: body.long()?,
                file: body.text()?,
                name: body.text()?,
                value: body.0,
            })),
            kind::CONTROL => Some(Entry::Control(Control::new(
                u16::from_le_bytes(body.array()?),
                body.array()?,
                body.text()?,
                body.text()?,
            )?)),
            _ => None,
        })
    }

    fn variant(&mut self) -> Option<(u8, &'a str)> {
        Some((self.byte()?, self.text()?))
    }

    fn enumeration(&mut self) -> Option<Enum<'a>> {
        let names = Enum { key: self.long()?, name: self.text()?, variants: self.0 };
        while !self.0.is_empty() {
            self.variant()?;
        }
        Some(names)
    }

    fn trace_point(&mut self) -> Option<TracePoint<'a>> {
        let point = TracePoint {
            id: u16::from_le_bytes(self.array()?),
            flash: self.array()?,
            phase: match self.byte()? {
                0 => None,
                1 => Some(Phase::Enter),
                2 => Some(Phase::Exit),
                _ => return None,
            },
            level: self.byte()?,
            line: self.long()?,
            name: self.text()?,
            group: self.text()?,
            file: self.text()?,
            arguments: self.text()?,
        };
        let size = parse_arguments(point.arguments)
            .try_fold(0u8, |size, argument| size.checked_add(argument?.1.size()))?;
        (size == point.flash[0]).then_some(point)
    }
}
