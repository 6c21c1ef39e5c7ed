//! One image for one board: the checks, avrdude's arguments, and the attempts.

use crate::avrdude::{self, Ending};
use crate::ports::Attached;
use crate::transcript::{Complaint, Progress, Transcript};
use crate::{Error, Remembered, Route, fit, fuses, remembered};
use motetrace_boards::{Board, Chip, FuseByte, Fuses, Link, Programmer};
use motetrace_events::{Notice, Severity};
use motetrace_image::{Image, intel_hex};
use motetrace_protocol::Identity;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tempfile::TempDir;

/// Enough for avrdude to miss one answer, for which it waits 5 s, and recover.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// How often each protocol and baud rate is tried.
const ROUNDS: usize = 2;

/// What to flash, and where.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// An ELF, Intel HEX or S-record file.
    pub image: PathBuf,
    /// A board's name or file. Without one, the built-in board that the firmware was built for.
    pub board: Option<String>,
    /// Without one, the board's usual one.
    pub programmer: Option<String>,
    /// Without one, the only port that seems to be the programmer's.
    pub port: Option<String>,
    /// Without one, the image keeps its own.
    pub node_id: Option<u16>,
    /// Whether to set the fuses to the board's.
    pub write_fuses: bool,
    /// How long avrdude may go without progress. Without one, 10 s.
    pub timeout: Option<Duration>,
}

/// A board that has been flashed and verified.
#[derive(Clone, Debug)]
pub struct Flashed {
    /// The port that it was programmed through.
    pub port: String,
    /// The source to capture, unless the programmer carries no data or its port is unknown.
    pub data_port: Option<String>,
    /// The baud rate of the firmware, or else of the board.
    pub baud: u32,
    /// The node id in the image, if it has one.
    pub node_id: Option<u16>,
    /// That of the firmware, if it uses motetrace.
    pub identity: Option<Identity>,
    /// The size of the image in flash.
    pub bytes: usize,
    /// What the user should know, as of wrong fuses.
    pub notices: Vec<Notice>,
}

/// A request whose image suits its board.
#[derive(Clone, Debug)]
pub struct Job {
    image: Image,
    board: Board,
    chip: Chip,
    programmer: Option<Programmer>,
    request: Request,
    /// What a deployment says, which goes before what the programmer's port suggests.
    data_port: Option<String>,
    /// A deployment's id, if the image could not take it.
    unset_id: Option<u16>,
}

/// One of avrdude's protocols, and the baud rate if it is not that protocol's own.
type Dialect<'a> = (&'a str, Option<NonZeroU32>);

impl Job {
    /// Reads and checks the files. No port is touched.
    pub fn new(request: &Request) -> Result<Self, Error> {
        let mut image = Image::load_any(&request.image)?;
        let board = match &request.board {
            Some(name) => Board::find(name)?,
            None => built_for(&image).ok_or_else(|| Error::NoBoard(image.name.clone()))?,
        };
        let chip = Chip::find(&board.mcu)?;
        let programmer = request.programmer.as_deref().map(Programmer::find).transpose()?;
        fit::check(&image, &board, &chip)?;
        request.node_id.map(|id| image.set_node_id(id)).transpose()?;
        if request.write_fuses {
            fuses::check_writable(&board, &chip)?;
        }
        Ok(Self {
            image,
            board,
            chip,
            programmer,
            request: request.clone(),
            data_port: None,
            unset_id: None,
        })
    }

    /// A deployment may name an image that has been given its id by other means.
    pub(crate) fn deploy_as(&mut self, node: u16, data_port: Option<String>) {
        self.unset_id = self.image.set_node_id(node).err().map(|_| node);
        self.data_port = data_port;
    }

    /// It differs if the job would leave the board in another state.
    pub(crate) fn fingerprint(&self) -> u64 {
        let Self { image, board, request, .. } = self;
        let fuses = if request.write_fuses { board.fuses.to_string() } else { String::new() };
        let about = format!("{} {fuses} {}", board.mcu, image.flash.len());
        remembered::checksum(&[about.as_bytes(), &image.flash, &image.eeprom].concat())
    }

    /// Finds the way to the board, and checks that its programmer can do the job.
    pub fn route(&self, attached: &[Attached]) -> Result<Route, Error> {
        let Self { image, board, chip, programmer, request, .. } = self;
        let mut route =
            Route::choose(board, programmer.as_ref(), request.port.as_deref(), attached)?;
        route.data_port = self.data_port.clone().or(route.data_port);
        if route.programmer.boot_loader {
            let name = &route.programmer.name;
            if !board.programmers.iter().any(|own| own.eq_ignore_ascii_case(name)) {
                let (board, programmer) = (board.name.clone(), name.clone());
                return Err(Error::NoBootLoader { board, programmer });
            }
            if request.write_fuses {
                return Err(Error::FusesOutOfReach);
            }
            fit::check_beside_boot_loader(image, board, chip)?;
        }
        Ok(route)
    }

    /// The first command that [`Job::run`] would run, for a shell. The files that it names are left
    /// in the temporary folder, so that it works.
    pub fn dry_run(&self, route: &Route) -> Result<String, Error> {
        let folder = self.stage()?.keep();
        let commands = self.dialects(route).take(1).map(|d| self.arguments(route, d, &folder));
        let words = [avrdude::program()].into_iter().chain(commands.flatten());
        let quoted = words.map(|word| shlex::try_quote(&word).map_or(word.clone(), String::from));
        Ok(Vec::from_iter(quoted).join(" "))
    }

    /// What the user should know that is clear before flashing.
    pub fn cautions(&self, route: &Route) -> Vec<Notice> {
        let Self { image, board, .. } = self;
        let (name, programmer) = (&image.name, &route.programmer);
        let mut notices = Vec::new();
        if let Some(build) = image.build()
            && build.clock_hz != board.clock_hz.get()
        {
            let (built, board, has) = (build.clock_hz, &board.name, board.clock_hz);
            let message = format!("{name} is built for {built} Hz, but {board} runs at {has} Hz");
            let help = format!("times and baud rates will be wrong; build it for {board}");
            notices.push(Severity::Warning.notice(message).help(help));
        }
        if let Some(node) = self.unset_id {
            let message = format!("{name} has no node id to set, so it is flashed as it is");
            let help =
                format!("name the unstripped ELF file, unless this one is made for node {node}");
            notices.push(Severity::Warning.notice(message).help(help));
        }
        // The first vector is a `jmp` or an `rjmp`.
        if !matches!(image.flash[..], [0x0C | 0x0D, 0x94, ..] | [_, 0xC0..=0xCF, ..]) {
            let message = format!("{name} does not begin as a program does");
            let help = "an .eep file is for the EEPROM; flash the ELF file, which has both";
            notices.push(Severity::Warning.notice(message).help(help));
        }
        if let Some(&at) = image.symbols.get("__motetrace_boot_counter")
            && image.eeprom.len() > at as usize
        {
            let message = format!("{name} has EEPROM data at {at}, where motetrace counts boots");
            let help = "build it with MOTETRACE_BOOT_COUNTER set to a free address, or to `off`";
            notices.push(Severity::Warning.notice(message).help(help));
        }
        if !image.eeprom.is_empty() && !programmer.writes_eeprom {
            let message = format!("`{}` cannot write the EEPROM data of {name}", programmer.name);
            notices.push(Severity::Warning.notice(message).help("an AVRISP can"));
        }
        if programmer.link == Link::Pair && route.data_port.is_none() {
            let message = format!("the system lists no second port beside {}", route.port);
            let help = "the trace comes on the programmer's second port; name that to capture it";
            notices.push(Severity::Note.notice(message).help(help));
        }
        if board.boot_loader.is_some() && !programmer.boot_loader {
            let message = format!("`{}` erases the board's boot loader", programmer.name);
            notices.push(Severity::Note.notice(message));
        }
        notices
    }

    /// Writes and verifies the image, and remembers it. It gives up when `stop` is set.
    pub fn run(
        &self,
        route: &Route,
        remembered: &Remembered,
        progress: &mut dyn FnMut(Progress),
        stop: &AtomicBool,
    ) -> Result<Flashed, Error> {
        // A capture that is already running may hear the new firmware before avrdude has ended.
        let stored = remembered.add(&self.image);
        let found = self.attempts(route, progress, stop)?;
        let mut notices = Vec::from_iter(match self.request.write_fuses {
            true => Some(
                Severity::Note
                    .notice(format!("the fuses were {found}, and are now {}", self.board.fuses)),
            ),
            false => fuses::review(&found, &self.board, &self.chip),
        });
        let on_port = |port: &String| remembered.set_baud_on(port, self.baud());
        if let Err(error) = stored.and_then(|()| route.data_port.iter().try_for_each(on_port)) {
            let warning = Severity::Warning.notice(format!("cannot remember the table: {error}"));
            notices.push(warning.help("capture with --elf, or set MOTETRACE_DATA_DIR"));
        }
        Ok(Flashed {
            port: route.port.clone(),
            data_port: route.data_port.clone(),
            baud: self.baud(),
            node_id: self.image.node_id(),
            identity: self.image.table.as_ref().map(|table| table.identity()),
            bytes: self.image.flash.len(),
            notices,
        })
    }

    fn baud(&self) -> u32 {
        let build = self.image.build();
        build.map_or(self.board.baud.get(), |build| build.baud)
    }

    /// Gives the fuses as they were found. Of several failures, that which came furthest is told.
    fn attempts(
        &self,
        route: &Route,
        progress: &mut dyn FnMut(Progress),
        stop: &AtomicBool,
    ) -> Result<Fuses, Error> {
        let folder = self.stage()?;
        let timeout = self.request.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let dialects = Vec::from_iter(self.dialects(route)).repeat(ROUNDS);
        let (port, attempts) = (route.port.clone(), dialects.len());
        let mut failure = None;
        for (attempt, dialect) in (1..).zip(dialects) {
            progress(Progress::Connecting(attempt));
            let arguments = self.arguments(route, dialect, folder.path());
            let (transcript, timed_out) = match avrdude::run(&arguments, timeout, progress, stop)? {
                Ending::Succeeded(output) => return Ok(read_fuses(&output)),
                // Ctrl-C also reaches avrdude.
                _ if stop.load(Ordering::Relaxed) => return Err(Error::Interrupted),
                Ending::Failed(transcript) => (transcript, false),
                Ending::TimedOut(transcript) => (transcript, true),
            };
            let error = self.diagnose(route, &transcript, timed_out, attempts)?;
            failure = match error {
                Some(Error::Avrdude { .. }) if transcript.progress().is_none() => failure.or(error),
                _ => error.or(failure),
            };
        }
        let programmer = route.programmer.name.clone();
        Err(failure.unwrap_or(Error::NoAnswer { port, programmer, timeout, attempts }))
    }

    /// `Err` if another attempt is of no use, and `None` if nothing answered.
    fn diagnose(
        &self,
        route: &Route,
        transcript: &Transcript,
        timed_out: bool,
        attempts: usize,
    ) -> Result<Option<Error>, Error> {
        let port = route.port.clone();
        Ok(match transcript.complaint() {
            Some(Complaint::CannotOpen(cause)) => {
                return Err(Error::Open { help: opening_help(route, &cause), port, cause });
            }
            Some(Complaint::OtherChip(found)) => {
                return Err(Error::Signature { port, found, mcu: self.board.mcu.clone() });
            }
            Some(Complaint::NoChip) => Some(Error::NoChip(port)),
            Some(Complaint::Mismatch) => Some(Error::Mismatch(port)),
            None if timed_out => transcript.progress().map(|_| Error::Stalled(port)),
            None => Some(Error::Avrdude { port, attempts, said: transcript.ending() }),
        })
    }

    /// Writes the memories as avrdude will read them.
    fn stage(&self) -> Result<TempDir, Error> {
        let folder = TempDir::with_prefix("motetrace-").map_err(Error::Temporary)?;
        for (name, memory) in [("flash", &self.image.flash), ("eeprom", &self.image.eeprom)] {
            if !memory.is_empty() {
                let path = folder.path().join(format!("{name}.hex"));
                std::fs::write(path, intel_hex(memory)).map_err(Error::Temporary)?;
            }
        }
        Ok(folder)
    }

    fn dialects<'a>(&self, route: &'a Route) -> impl Iterator<Item = Dialect<'a>> {
        let loader = self.board.boot_loader.as_ref().filter(|_| route.programmer.boot_loader);
        let mut bauds = Vec::from_iter(loader.iter().flat_map(|l| &l.bauds).copied().map(Some));
        bauds.resize(bauds.len().max(1), None);
        let protocols = route.programmer.avrdude.iter();
        protocols.flat_map(move |name| bauds.clone().into_iter().map(move |baud| (&**name, baud)))
    }

    fn arguments(&self, route: &Route, (protocol, baud): Dialect, folder: &Path) -> Vec<String> {
        let port = route.port.strip_prefix("tcp://").map(|address| format!("net:{address}"));
        let port = port.as_ref().unwrap_or(&route.port);
        let part = &self.chip.flashing.avrdude;
        let mut arguments = Vec::from(["-c", protocol, "-p", part, "-P", port].map(String::from));
        arguments.extend(baud.into_iter().flat_map(|baud| ["-b".into(), baud.to_string()]));
        let mut updates = Vec::new();
        if route.programmer.boot_loader {
            // It erases each page as it writes it, and cannot erase the chip.
            arguments.push("-D".into());
        } else {
            updates.extend(FuseByte::ALL.map(|byte| format!("{}:r:-:h", byte.avrdude())));
        }
        let write = |name| format!("{name}:w:{}:i", folder.join(format!("{name}.hex")).display());
        updates.push(write("flash"));
        if !self.image.eeprom.is_empty() && route.programmer.writes_eeprom {
            updates.push(write("eeprom"));
        }
        if self.request.write_fuses {
            let fuses = self.board.fuses.iter();
            updates
                .extend(fuses.map(|(byte, value)| format!("{}:w:{value:#04x}:m", byte.avrdude())));
        }
        arguments.extend(updates.into_iter().flat_map(|update| ["-U".into(), update]));
        arguments
    }
}

/// The built-in board that the firmware names.
pub fn built_for(image: &Image) -> Option<Board> {
    let name = image.build()?.board;
    Board::all().find(|board| board.name == name)
}

/// From avrdude's standard output, which has a line for each byte. It is empty after a boot loader.
fn read_fuses(output: &str) -> Fuses {
    let byte = |line: &str| u8::from_str_radix(line.trim().strip_prefix("0x")?, 16).ok();
    let values = <[u8; 3]>::try_from(Vec::from_iter(output.lines().filter_map(byte)));
    FuseByte::ALL.into_iter().zip(values.into_iter().flatten()).collect()
}

fn opening_help(route: &Route, cause: &str) -> String {
    if route.port.starts_with("tcp://") {
        "check the address, and that the programmer is on and has no other client".into()
    } else if cause.contains("Permission denied") {
        "join the group that owns it (`sudo adduser $USER dialout`), and log in again".into()
    } else if cause.contains("busy") || cause.contains("Access is denied") {
        "close any other program that has it open, such as a capture".into()
    } else {
        route.candidates.clone()
    }
}
