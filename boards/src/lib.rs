//! Boards and their chips, as data. Internal to motetrace: this API may change in any release.
#![forbid(unsafe_code)]

mod baud;
mod chip;
mod flashing;
mod programmer;

pub use baud::Divider;
pub use chip::{Chip, CrystalTimer, Eeprom, Timer, Uart};
pub use flashing::{BootLoader, Flashing, FuseByte, Fuses};
pub use programmer::{Link, Programmer, UsbId};

use serde::Deserialize;
use std::io::Read;
use std::num::NonZeroU32;
use std::path::Path;

const BOARDS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/boards.rs"));
const MAX_BYTES: u64 = 1 << 20;

/// A board, and the defaults for tracing on it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    /// The name of its file, without the extension.
    #[serde(skip)]
    pub name: String,
    /// What its maker calls it.
    #[serde(default)]
    pub title: String,
    /// The chip, as avr-gcc spells it.
    pub mcu: String,
    /// What Arduino's tools call it, if that is not what they call its chip's usual board.
    pub arduino: Option<String>,
    /// The CPU's clock.
    pub clock_hz: NonZeroU32,
    /// The watch crystal, if it has one.
    pub crystal_hz: Option<NonZeroU32>,
    /// The USART that reaches the host.
    pub uart: u8,
    /// The usual baud rate.
    pub baud: NonZeroU32,
    /// The 16-bit timer that stamps records.
    pub timer: u8,
    /// Its radio, if the simulator has a model of that.
    pub radio: Option<Radio>,
    /// Its usual programmers. The first is taken, unless a port's USB id shows another.
    #[serde(default)]
    pub programmers: Vec<String>,
    /// The ids of its own USB adapter.
    #[serde(default)]
    pub usb: Vec<UsbId>,
    /// Its boot loader, if it has one.
    pub boot_loader: Option<BootLoader>,
    /// What its fuses should be. Those left out are not checked.
    #[serde(default)]
    pub fuses: Fuses,
}

/// A radio, and how it is wired.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Radio {
    /// On the pins of an ATmega128 that a MicaZ uses.
    #[serde(alias = "CC2420")]
    Cc2420,
}

/// Why a board cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("there is no board `{0}`; give one of {known}, or a .toml file", known = list(BOARDS))]
    UnknownBoard(String),
    #[error("there is no chip `{0}`; `mcu` can be {known}", known = list(chip::CHIPS))]
    UnknownChip(String),
    #[error("there is no programmer `{0}`; give one of {known}", known = list(programmer::PROGRAMMERS))]
    UnknownProgrammer(String),
    #[error("cannot read the board file {0}: {1}")]
    Read(String, std::io::Error),
    #[error("{0} has over 1 MiB, the limit for a board file; see that it is the right file")]
    TooLarge(String),
    #[error("in {0}: {1}")]
    Parse(String, toml::de::Error),
    #[error(
        "{0} lists the boot loader `{1}`, which an image must leave alone; add its size and rate, \
         as in `boot_loader = {{ bytes = 2048, bauds = [57_600] }}`"
    )]
    NoBootLoader(String, String),
    #[error("in {0}: a `cc2420` is wired as on a MicaZ, to an atmega128; leave `radio` out")]
    RadioOnOtherChip(String),
    #[error("the {mcu} has no {unit} {number}; choose one of {known:?}")]
    NoSuchUnit { mcu: String, unit: &'static str, number: u8, known: Vec<u8> },
}

fn list(files: &[(&str, &str)]) -> String {
    files.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
}

/// A file's text, however an editor saved it. Each firmware's build compiles this crate, so it
/// does without a library for encodings.
fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(rest.as_chunks().0.iter().copied().map(unit)))
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest).into(),
    };
    // Text from a web page has no-break spaces, and no value in a board's file needs one.
    text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ")
}

impl Board {
    /// The built-in board with this name, in any letter case, or the board in this `.toml` file.
    pub fn find(name_or_file: &str) -> Result<Self, Error> {
        if Self::is_file(name_or_file) {
            let mut bytes = Vec::new();
            std::fs::File::open(name_or_file)
                .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
                .map_err(|error| Error::Read(name_or_file.into(), error))?;
            if bytes.len() as u64 > MAX_BYTES {
                return Err(Error::TooLarge(name_or_file.into()));
            }
            return Self::parse(name_or_file, &decode(&bytes));
        }
        let (name, text) = BOARDS
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(name_or_file))
            .ok_or_else(|| Error::UnknownBoard(name_or_file.into()))?;
        Self::parse(name, text)
    }

    /// All built-in boards.
    pub fn all() -> impl Iterator<Item = Self> {
        BOARDS.iter().filter_map(|(name, text)| Self::parse(name, text).ok())
    }

    /// Whether [`Board::find`] takes this as a path.
    pub fn is_file(name_or_file: &str) -> bool {
        name_or_file.to_ascii_lowercase().ends_with(".toml")
    }

    fn parse(origin: &str, text: &str) -> Result<Self, Error> {
        let mut board: Self = toml::from_str(text).map_err(|e| Error::Parse(origin.into(), e))?;
        board.name = Path::new(origin).file_stem().unwrap_or_default().to_string_lossy().into();
        let chip = Chip::find(&board.mcu)?;
        chip.uart(board.uart)?;
        chip.timer(board.timer)?;
        if board.radio == Some(Radio::Cc2420) && board.mcu != "atmega128" {
            return Err(Error::RadioOnOtherChip(origin.into()));
        }
        for name in &board.programmers {
            if Programmer::find(name)?.boot_loader && board.boot_loader.is_none() {
                return Err(Error::NoBootLoader(origin.into(), name.clone()));
            }
        }
        Ok(board)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_board_is_complete_and_can_make_its_baud_rate() {
        for (name, _) in BOARDS {
            let board = Board::find(name).unwrap();
            assert!(!board.title.is_empty(), "{name}");
            assert!(Divider::nearest(board.clock_hz, board.baud).error_percent < 1.0, "{name}");
            let programmer = Programmer::find(&board.programmers[0]).unwrap();
            assert_eq!(programmer.boot_loader, board.boot_loader.is_some(), "{name}");
            assert_eq!(board.fuses.iter().count(), 3, "{name}");
        }
        assert_eq!(Programmer::all().count(), programmer::PROGRAMMERS.len());
    }

    #[test]
    fn a_board_needs_no_facts_on_flashing_and_may_be_saved_in_any_way() {
        let text =
            "mcu = 'atmega128'\r\nclock_hz = 8000000\r\nuart = 0\r\nbaud = 9600\r\ntimer = 1";
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.into(), utf16, [b"# K\xf6ln\n", text.as_bytes()].concat()] {
            let board = Board::parse("mine.toml", &decode(&bytes)).unwrap();
            assert_eq!((board.baud.get(), board.fuses), (9600, Fuses::default()));
        }
    }

    #[test]
    fn mistakes_name_the_choices() {
        let error = Board::find("micas").unwrap_err().to_string();
        assert!(error.contains("`micas`") && error.contains("micaz"), "{error}");
        let text = include_str!("../boards/micaz.toml").replace("timer = 1", "timer = 2");
        let error = Board::parse("mine.toml", &text).unwrap_err().to_string();
        assert_eq!(error, "the atmega128 has no 16-bit timer 2; choose one of [1, 3]");
        let text = include_str!("../boards/micaz.toml").replace("atmega128", "atmega1281");
        assert!(matches!(Board::parse("mine.toml", &text), Err(Error::RadioOnOtherChip(_))));
    }
}
