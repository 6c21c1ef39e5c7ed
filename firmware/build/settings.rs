//! Reads and checks the `MOTETRACE_*` variables. `docs/firmware.md` describes them.

use motetrace_boards::{Board, Chip, Divider, Timer, Uart};
use motetrace_protocol::table::LEVELS;
use std::env;
use std::num::NonZeroU32;

/// Beyond this a receiver may misread bytes, by the data sheet's table for 8 data bits.
const BAUD_TOLERANCE_PERCENT: f64 = 2.0;

/// What the timestamps count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    /// A 16-bit timer that we set up.
    Own,
    /// One that the application keeps running.
    Shared,
    /// The 8-bit timer on the watch crystal.
    Crystal,
}

/// How frames leave the mote.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    /// Through a USART of ours.
    Interrupt,
    /// Through the application's serial port.
    Polled,
    /// In the application's packets, and from a base station as `Polled`.
    Radio,
}

pub struct Settings {
    pub board: Board,
    pub chip: Chip,
    pub uart: Uart,
    pub timer: Timer,
    pub baud: NonZeroU32,
    pub clock: Clock,
    pub timer_hz: NonZeroU32,
    /// The index of the compare unit whose interrupt runs the drain.
    pub compare: Option<usize>,
    pub transport: Transport,
    /// Packets a minute.
    pub budget: u16,
    pub recorder: bool,
    pub steering: bool,
    pub defmt: bool,
    pub prescaler: u32,
    pub ring: u32,
    pub node: u16,
    pub boot_counter: Option<u16>,
    pub level: usize,
    pub groups_off: Vec<String>,
    pub long_ids: bool,
    pub inline: bool,
}

impl Settings {
    /// Whether a trace point's routine is the short one that the inline form repeats.
    pub fn can_inline(&self) -> bool {
        let overwrites = self.recorder || self.transport == Transport::Radio;
        self.ring == 256 && self.clock != Clock::Crystal && !overwrites
    }

    pub fn from_environment() -> Result<Self, String> {
        let board = board()?;
        let chip = Chip::find(&board.mcu).map_err(|error| error.to_string())?;
        let uart = setting("UART", "a USART's number", number)?.unwrap_or(board.uart);
        let timer = setting("TIMER", "a 16-bit timer's number", number)?.unwrap_or(board.timer);
        let baud = setting("BAUD", "a baud rate such as 57600", |text| {
            number::<u32>(text).and_then(NonZeroU32::new)
        })?
        .unwrap_or(board.baud);
        let divider = Divider::nearest(board.clock_hz, baud);
        if divider.error_percent > BAUD_TOLERANCE_PERCENT {
            println!(
                "cargo::warning={baud} baud is {:.1}% off at {} Hz, so bytes may be garbled; set \
                 MOTETRACE_BAUD to a rate that divides the clock",
                divider.error_percent, board.clock_hz
            );
        }
        let clocks = [("own", Clock::Own), ("shared", Clock::Shared), ("crystal", Clock::Crystal)];
        let clock = choice("CLOCK", &clocks)?;
        let compare = choice("COMPARE", &[("a", Some(0)), ("b", Some(1)), ("none", None)])?;
        let (timer_hz, prescaler) = match clock {
            Clock::Crystal if compare != Some(0) => {
                return Err(
                    "the crystal's timer needs its interrupt; remove MOTETRACE_COMPARE".into()
                );
            }
            Clock::Crystal => (
                board.crystal_hz.ok_or_else(|| {
                    format!("MOTETRACE_CLOCK is `crystal`, but the board {} has none", board.name)
                })?,
                choice("PRESCALER", &[("32", 32), ("8", 8), ("64", 64), ("128", 128)])?,
            ),
            _ => (board.clock_hz, choice("PRESCALER", &[("8", 8), ("1", 1), ("64", 64)])?),
        };
        let defmt = env::var_os("CARGO_FEATURE_DEFMT").is_some();
        if defmt && flags().iter().any(|flag| flag.ends_with("-Tdefmt.x")) {
            return Err("`-Tdefmt.x` would replace the chip's linker script; remove it from the \
                        rustflags, since motetrace links defmt's script itself"
                .into());
        }
        let last = chip.eeprom_bytes - 2;
        let counter = format!("`off`, or an EEPROM address from 0 to {last}");
        let boot_counter = setting("BOOT_COUNTER", &counter, |text| match text {
            "off" => Some(None),
            _ => number(text).filter(|&address| address <= last).map(Some),
        })?
        .unwrap_or(Some(last));
        let steering = choice("STEERING", &[("off", false), ("on", true)])?;
        if steering && boot_counter.is_none() {
            return Err("with no boot counter, a command could run again after a reset; remove \
                        MOTETRACE_BOOT_COUNTER or MOTETRACE_STEERING"
                .into());
        }
        Ok(Self {
            uart: chip.uart(uart).map_err(|error| format!("MOTETRACE_UART: {error}"))?,
            timer: chip.timer(timer).map_err(|error| format!("MOTETRACE_TIMER: {error}"))?,
            ring: setting("RING", "64, 128, 256, 512, 1024, 2048 or 4096", |text| {
                number(text).filter(|n: &u32| n.is_power_of_two() && (64..=4096).contains(n))
            })?
            .unwrap_or(256),
            node: setting("NODE", "a number from 0 to 65535", number)?.unwrap_or(0),
            level: setting("LEVEL", &format!("{} or off", LEVELS.join(", ")), |text| {
                LEVELS.iter().chain(&["off"]).position(|level| *level == text)
            })?
            .unwrap_or(0),
            groups_off: variable("GROUPS_OFF")
                .unwrap_or_default()
                .split([',', ' '])
                .filter(|group| !group.is_empty())
                .map(String::from)
                .collect(),
            long_ids: choice("IDS", &[("short", false), ("long", true)])?,
            inline: choice("FORM", &[("call", false), ("inline", true)])?,
            transport: choice(
                "TRANSPORT",
                &[
                    ("interrupt", Transport::Interrupt),
                    ("polled", Transport::Polled),
                    ("radio", Transport::Radio),
                ],
            )?,
            budget: setting("BUDGET", "from 1 to 6000 packets a minute", |text| {
                number(text).filter(|packets| (1..=6000).contains(packets))
            })?
            .unwrap_or(30),
            recorder: choice("MODE", &[("stream", false), ("recorder", true)])?,
            boot_counter,
            steering,
            board,
            chip,
            baud,
            clock,
            timer_hz,
            compare,
            prescaler,
            defmt,
        })
    }
}

fn board() -> Result<Board, String> {
    let on_avr = on_avr();
    let name = match variable("BOARD") {
        Some(name) => name,
        None if on_avr => {
            return Err("motetrace does not know the board; add `MOTETRACE_BOARD = \"micaz\"` \
                        (or your board) under `[env]` in .cargo/config.toml"
                .into());
        }
        // The mock needs only a plausible clock.
        None => "micaz".into(),
    };
    if Board::is_file(&name) {
        println!("cargo::rerun-if-changed={name}");
    }
    let board = Board::find(&name).map_err(|error| format!("MOTETRACE_BOARD: {error}"))?;
    match flags().iter().rev().find_map(|flag| flag.split_once("target-cpu=")) {
        // avr-gcc has a second name, with an `a`, for the later revision of a chip.
        Some((_, cpu)) if on_avr && cpu.trim_end_matches('a') != board.mcu => Err(format!(
            "the board {name} has an {mcu}, but this build is for an {cpu}; pass \
             `-Ctarget-cpu={mcu}` or change MOTETRACE_BOARD",
            mcu = board.mcu
        )),
        _ => Ok(board),
    }
}

pub fn on_avr() -> bool {
    env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "avr")
}

fn flags() -> Vec<String> {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    flags.split('\x1f').map(String::from).collect()
}

/// The first of the choices is the default.
fn choice<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let words: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
    let position = |text: &str| words.iter().position(|word| *word == text);
    Ok(choices[setting(name, &format!("one of {}", words.join(", ")), position)?.unwrap_or(0)].1)
}

fn variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed=MOTETRACE_{name}");
    let value = env::var_os(format!("MOTETRACE_{name}"))?;
    Some(value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

fn setting<T>(
    name: &str,
    choices: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, String> {
    variable(name)
        .map(|text| {
            parse(&text.to_lowercase())
                .ok_or_else(|| format!("MOTETRACE_{name} is `{text}`; it must be {choices}"))
        })
        .transpose()
}

fn number<T: TryFrom<u32>>(text: &str) -> Option<T> {
    let digits = text.replace('_', "");
    let number = match digits.strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    number.ok()?.try_into().ok()
}
