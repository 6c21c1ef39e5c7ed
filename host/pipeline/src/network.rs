//! The motes of a simulation: one ELF file, or a network file. `docs/networks.md` describes it.

use crate::{Error, inputs, topology};
use motetrace_boards::{Board, Chip};
use motetrace_bridge::SourceId;
use motetrace_events::nanos;
use motetrace_flash::deployment::{File, Section};
use motetrace_flash::{Deployment, Request, built_for};
use motetrace_image::Image;
use motetrace_sim_messages::{self as messages, Drift, Plan, Topology};
use motetrace_text::Limit;
use std::path::Path;
use std::time::Duration;

/// The most motes in one network.
const MAX_MOTES: usize = 10_000;
/// What the simulator takes for a mote beside its flash. 72 KiB were measured.
const MOTE_BYTES: usize = 96 << 10;
/// Of a mote's image: in the network, in the plan, and in the message with that.
const COPIES: usize = 3;

/// The motes to simulate.
#[derive(Clone, Debug, Default)]
pub struct Network {
    /// What the simulator needs of each.
    pub motes: Vec<messages::Mote>,
    /// What the host needs of each, in the same order.
    pub(crate) nodes: Vec<Node>,
    /// Each different firmware.
    pub(crate) images: Vec<Image>,
    /// For each of them, the built-in board that it was built for.
    built_for: Vec<Option<Board>>,
    topology: Topology,
    /// The name of the event at which a run ends.
    pub end_on: Option<String>,
    /// What the capture must say of the probes.
    pub(crate) probes: Vec<motetrace_bridge::Control>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub id: u16,
    pub baud: u32,
    /// What the capture calls its cable, if it has one.
    pub source: Option<SourceId>,
    /// Its place among the images.
    pub image: usize,
}

impl Network {
    /// Reads an ELF file or a network file. `board` is for motes whose sections name none.
    pub fn load(path: &Path, board: Option<&str>) -> Result<Self, Error> {
        let name = path.display().to_string();
        let unreadable = |error: std::io::Error| Error::Read(name.clone(), error.into());
        let bytes = Limit::IMAGE.read_file(path).map_err(unreadable)?;
        let given = board.map(Board::find).transpose()?;
        let mut network = Self::default();
        // A HEX or an S-record file gets the advice for firmware, and not that for TOML.
        let is_firmware = |text: &String| {
            text.contains('\0') || matches!(text.as_bytes(), [b':', ..] | [b'S', b'0'..=b'9', ..])
        };
        let text = (!Image::is_elf(&bytes)).then(|| motetrace_text::decode(&bytes));
        if let Some(text) = text.filter(|text| !is_firmware(text)) {
            Limit::NETWORK.check(bytes.len() as u64).map_err(unreadable)?;
            network.read(&Deployment::parse(path, text)?, board)?;
        } else {
            let image = Image::parse(name, &bytes)?;
            let id = image.node_id().unwrap_or(0);
            let place = network.add_image(image);
            network.add(place, id, given.as_ref())?;
        }
        let cabled = network.nodes.iter_mut().filter_map(|node| node.source.as_mut());
        cabled.zip(0..).for_each(|(source, number)| *source = number);
        Ok(network)
    }

    /// What to give the simulator. Without a duration, it runs until it is stopped.
    pub fn plan(&self, seed: u64, duration: Option<Duration>) -> Plan {
        let duration_ns = duration.map(nanos);
        let (motes, topology) = (self.motes.clone(), self.topology.clone());
        Plan { seed, duration_ns, motes, topology, awaits_replies: false }
    }

    /// The id and the firmware of each mote.
    pub fn firmware(&self) -> impl Iterator<Item = (u16, &Image)> {
        self.nodes.iter().map(|node| (node.id, &self.images[node.image]))
    }

    fn read(&mut self, deployment: &Deployment, board: Option<&str>) -> Result<(), Error> {
        let file = deployment.file();
        if let Some(extra) = file.node.get(MAX_MOTES) {
            let message = format!("the simulator takes at most {MAX_MOTES} nodes; leave some out");
            return Err(deployment.at(extra.id.span(), message).into());
        }
        let given = Request { board: board.map(String::from), ..Request::default() };
        let mut needed = 0usize;
        for section in &file.node {
            let name = deployment.needed_image(section)?;
            let image = self.image(&deployment.beside(name));
            let image = image.map_err(|error| deployment.at(name.span(), error))?;
            let board = deployment.request(section, &given).board;
            let board = board.as_deref().map(Board::find).transpose()?;
            let added = self.add(image, *section.id.get_ref(), board.as_ref());
            let (node, mote) = added.map_err(|error| deployment.at(name.span(), error))?;
            node.baud = section.baud.or(file.baud).map_or(node.baud, |baud| baud.get());
            node.source = node.source.filter(|_| file.has_cable(section));
            set_conditions(mote, section, file);
            mote.inputs = inputs::read(deployment, section, mote, node.baud)?;
            needed = needed.saturating_add(weight(mote)?);
            if !has_room(needed) {
                let (all, room) = (file.node.len(), self.nodes.len() - 1);
                let message = format!(
                    "there is memory for only {room} of these {all} nodes; leave some out, or \
                     allow more memory"
                );
                return Err(deployment.at(section.id.span(), message).into());
            }
        }
        self.end_on.clone_from(&file.end_on);
        self.topology = topology::read(deployment, &self.motes)?;
        Ok(())
    }

    /// Loads each file once, and gives its place.
    fn image(&mut self, path: &Path) -> Result<usize, Error> {
        if let Some(place) = self.images.iter().position(|image| Path::new(&image.name) == path) {
            return Ok(place);
        }
        Ok(self.add_image(Image::load_any(path)?))
    }

    fn add_image(&mut self, image: Image) -> usize {
        let has_its_chip = |board: &Board| image.build().is_some_and(|it| it.mcu == board.mcu);
        self.built_for.push(built_for(&image).filter(has_its_chip));
        self.images.push(image);
        self.images.len() - 1
    }

    /// The board decides the clock, and the firmware the UART and its rate, where each is known.
    fn add(
        &mut self,
        place: usize,
        id: u16,
        board: Option<&Board>,
    ) -> Result<(&mut Node, &mut messages::Mote), Error> {
        let image = &self.images[place];
        let (mcu, clock_hz, uart, baud) = match (board, image.build()) {
            (None, None) => return Err(Error::NoBoard(image.name.clone())),
            (None, Some(build)) => (build.mcu, build.clock_hz, build.uart, build.baud),
            (Some(board), None) => {
                (&*board.mcu, board.clock_hz.get(), board.uart, board.baud.get())
            }
            (Some(board), Some(build)) if board.mcu == build.mcu => {
                (build.mcu, board.clock_hz.get(), build.uart, build.baud)
            }
            (Some(board), Some(build)) => {
                let (image, built) = (image.name.clone(), build.mcu.into());
                let (has, board) = (board.mcu.clone(), board.name.clone());
                return Err(Error::WrongChip { image, built, board, has });
            }
        };
        let has_radio = board.or(self.built_for[place].as_ref()).is_some_and(|b| b.radio.is_some());
        let node = Node { id, baud, source: Some(0), image: place };
        let (mcu, flash, eeprom) = (mcu.into(), image.flash_of(id), image.eeprom.clone());
        let mote =
            messages::Mote { mcu, clock_hz, uart, flash, eeprom, has_radio, ..Default::default() };
        Ok((self.nodes.push_mut(node), self.motes.push_mut(mote)))
    }
}

/// About how much memory it takes to simulate.
fn weight(mote: &messages::Mote) -> Result<usize, Error> {
    let flash = Chip::find(&mote.mcu)?.flash_bytes as usize;
    Ok(MOTE_BYTES + flash + COPIES * (mote.flash.len() + mote.eeprom.len()))
}

/// The simulator has this program's limits on memory, and simavr would crash on meeting one.
fn has_room(bytes: usize) -> bool {
    let mut room = Vec::<u8>::new();
    let is_given = room.try_reserve_exact(bytes).is_ok();
    // Or the compiler could leave out the request.
    std::hint::black_box(room);
    is_given
}

/// Gives a mote its line, its clocks, its power and its times out of range.
fn set_conditions(mote: &mut messages::Mote, node: &Section, top: &File) {
    mote.noise = node.noise.or(top.noise).map_or(0.0, |chance| chance.0);
    mote.latency_ns = node.serial_latency.or(top.serial_latency).map_or(0, |time| time.0.ns);
    let cpu = node.drift_ppm.or(top.drift_ppm);
    let crystal = node.crystal_drift_ppm.or(top.crystal_drift_ppm).or(cpu);
    mote.drift = Drift {
        cpu_ppm: cpu.map_or(0.0, |ppm| ppm.0),
        crystal_ppm: crystal.map_or(0.0, |ppm| ppm.0),
        spread_ppm: node.drift_spread_ppm.or(top.drift_spread_ppm).map_or(0.0, |ppm| ppm.0),
    };
    let spans = node.cut_off.iter().map(|span| span.get_ref());
    mote.cut_off_ns =
        spans.map(|span| span.from.ns..span.until.map_or(u64::MAX, |time| time.ns)).collect();
    mote.start_ns = node.starts_at.unwrap_or_default().ns;
    mote.death_ns = node.dies_at.as_ref().map(|time| time.get_ref().ns);
    mote.power_cuts_ns = node.power_cuts.iter().map(|time| time.get_ref().ns).collect();
}
