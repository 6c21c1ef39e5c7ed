use crate::{Recording, simulate};
use motetrace_image::Image;
use motetrace_pipeline::Network;
use motetrace_sim_messages::Mote;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use xtask::Result;
use xtask::avr::Build;

/// The ATmega128's `OCDR`, which only a debugger uses.
const OCDR: u16 = 0x42;
/// A register with no function, which the newer chips have.
const GPIOR1: u16 = 0x4A;
/// How the names start of the routines that trace points call.
pub(crate) const RECORD_ROUTINES: &str = "__motetrace_record_";

/// An image that is ready to run.
#[derive(Debug)]
pub struct Firmware {
    /// Its ELF file.
    pub path: PathBuf,
    /// What that holds.
    pub image: Image,
    mote: Mote,
}

type Built = OnceLock<std::result::Result<Arc<Firmware>, String>>;

impl Firmware {
    /// Builds it, unless this program has already.
    pub fn build(build: &Build) -> Result<Arc<Self>> {
        static ALL: LazyLock<Mutex<HashMap<Build, Arc<Built>>>> = LazyLock::new(Mutex::default);
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        let built = all.entry(build.clone()).or_default().clone();
        drop(all);
        let make = || build.run().and_then(Self::load).map(Arc::new).map_err(|e| e.to_string());
        Ok(built.get_or_init(make).clone()?)
    }

    /// Builds C firmware, which is too quick to be worth keeping.
    pub fn build_c(build: &xtask::c::Build) -> Result<Self> {
        Self::load(build.run()?)
    }

    /// Reads an ELF file. One that does not name its board runs on a MicaZ.
    pub fn load(path: PathBuf) -> Result<Self> {
        Self::load_on(path, "micaz")
    }

    /// Reads an ELF file. One that does not name its board runs on this one.
    pub fn load_on(path: PathBuf, board: &str) -> Result<Self> {
        let image = Image::load(&path)?;
        let board = image.table.is_none().then_some(board);
        let mut mote = Network::load(&path, board)?.motes.remove(0);
        instrument(&mut mote, &image);
        Ok(Self { path, image, mote })
    }

    /// A mote with this node id, by which test firmware also chooses what to do.
    pub fn mote(&self, node: u16) -> Result<Mote> {
        let mut image = self.image.clone();
        if image.table.is_some() {
            image.set_node_id(node)?;
        }
        Ok(Mote { flash: image.flash, ..self.mote.clone() })
    }

    /// Runs one such mote.
    pub fn run(&self, node: u16, duration: Duration) -> Result<Recording> {
        Ok(simulate(vec![self.mote(node)?], duration)?.remove(0))
    }

    /// The simulated time at a cycle, if the clock does not drift.
    pub fn time_at(&self, cycle: u64) -> Duration {
        Duration::from_secs(cycle) / self.mote.clock_hz
    }
}

/// Has the simulator report the records and the marks of a mote that runs `image`.
pub(crate) fn instrument(mote: &mut Mote, image: &Image) {
    mote.instruments.hit_addresses = emitting(image);
    mote.instruments.mark_register = Some(if mote.mcu == "atmega128" { OCDR } else { GPIOR1 });
}

/// Where a record counts as emitted: where its first byte is stored, or its drop is counted.
fn emitting(image: &Image) -> Vec<u32> {
    const CLI: u16 = 0x94F8;
    const LDS_R30: u16 = 0x91E0;
    const LDS_R31: u16 = 0x91F0;
    let stores_at_z = |word: u16| word & 0xFE0F == 0x9201;
    let words = Vec::from_iter(image.flash.as_chunks().0.iter().map(|&w| u16::from_le_bytes(w)));
    let routines = image.symbols.iter().filter(|(name, _)| name.starts_with(RECORD_ROUTINES));
    let mut locks = BTreeSet::new();
    for (name, &address) in routines {
        let own = (address as usize / 2..words.len()).filter(|&at| words[at] == CLI);
        // This one has a start for text and another for data.
        locks.extend(own.take(if name.ends_with("_bytes") { 2 } else { 1 }));
    }
    let variable = |name: &str| image.symbols.get(name).map(|&address| address as u16);
    if let (Some(head), Some(limit)) = (variable("__motetrace_head"), variable("__motetrace_limit"))
    {
        let inline = [CLI, LDS_R30, head, LDS_R31, limit];
        locks.extend((0..words.len()).filter(|&at| words[at..].starts_with(&inline)));
    }
    let stores =
        locks.into_iter().filter_map(|lock| (lock..words.len()).find(|&at| stores_at_z(words[at])));
    let drop = image.symbols.get("__motetrace_count_drop").copied();
    stores.map(|at| 2 * at as u32).chain(drop).collect()
}
