//! Firmware images: their memory, symbols and table of trace points. Internal to motetrace: this
//! API may change in any release.
#![forbid(unsafe_code)]

mod annex;
pub mod program;
mod records;
mod sizes;
mod table;
mod target;

pub use records::intel_hex;
pub use table::{Table, TableError};
pub use target::Target;

use motetrace_protocol::table::{Build, NODE_ID_SYMBOL};
use motetrace_text::Limit;
use object::elf::{EM_AVR, PT_LOAD};
use object::read::elf::{ElfFile32, FileHeader, ProgramHeader};
use object::{LittleEndian, Object, ObjectSymbol};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// Where avr-gcc's linker puts each memory.
const FLASH: Range<u32> = 0..0x80_0000;
const EEPROM: Range<u32> = 0x81_0000..0x82_0000;
const ERASED: u8 = 0xFF;

/// The 16-bit variables that hold a node's id: the first that an image has is the one in use. Before nesC
/// 1.3, a `$` joined a component's name to its variable's.
const NODE_ID_SYMBOLS: [&str; 5] = [
    "TOS_NODE_ID",
    NODE_ID_SYMBOL,
    "ActiveMessageAddressC__addr",
    "ActiveMessageAddressC$addr",
    "TOS_LOCAL_ADDRESS",
];

/// An AVR ELF file, or the bare memory in an Intel HEX or S-record file.
#[derive(Clone, Debug)]
pub struct Image {
    /// The file's path, as the user gave it.
    pub name: String,
    /// The flash, from address 0.
    pub flash: Vec<u8>,
    /// The EEPROM, from address 0.
    pub eeprom: Vec<u8>,
    /// `None` if the firmware does not use motetrace.
    pub table: Option<Table>,
    /// The address of each symbol.
    pub symbols: BTreeMap<String, u32>,
    /// What an ELF file says of its chip.
    pub target: Option<Target>,
    /// Where in flash the first value of each variable with the node id is.
    node_id_at: Vec<usize>,
    /// The whole file, if it is an ELF file.
    elf: Arc<[u8]>,
}

/// Why a file is no usable image.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("cannot read {0}: {1}")]
    Read(String, std::io::Error),
    #[error(
        "{0} is not an ELF file\n  help: pass the firmware as the linker wrote it, not a HEX file"
    )]
    NotElf(String),
    #[error("{0} is an ELF file, but not for the AVR\n  help: pass the one in target/avr-none/")]
    NotAvr(String),
    #[error("{0} is damaged or not linked: {1}\n  help: build it again")]
    Damaged(String, String),
    #[error("in {0}, {1}")]
    Table(String, TableError),
    #[error(
        "{0} has no `{NODE_ID_SYMBOL}` to set, nor TinyOS's node id\n  help: pass the unstripped \
         ELF file, which TinyOS calls main.exe"
    )]
    NoNodeId(String),
    #[error("{0} is no ELF, Intel HEX or S-record file\n  help: pass the firmware as it was built")]
    UnknownFormat(String),
    #[error(transparent)]
    Record(Box<motetrace_text::Diagnostic>),
}

impl Image {
    /// Reads the ELF file at `path`.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let (name, bytes) = read(path)?;
        Self::parse(name, &bytes)
    }

    /// Reads the ELF, Intel HEX or S-record file at `path`, whatever its name ends in.
    pub fn load_any(path: &Path) -> Result<Self, Error> {
        let (name, bytes) = read(path)?;
        if Self::is_elf(&bytes) {
            return Self::parse(name, &bytes);
        }
        let records::Memories { flash, eeprom } =
            records::read(&name, &motetrace_text::decode(&bytes))?;
        let (table, symbols, target, node_id_at, elf) = Default::default();
        Ok(Self { name, flash, eeprom, table, symbols, target, node_id_at, elf })
    }

    /// Whether a file that starts with these bytes is an ELF file.
    pub fn is_elf(start: &[u8]) -> bool {
        start.starts_with(&object::elf::ELFMAG)
    }

    /// Reads an ELF file from memory.
    pub fn parse(name: String, bytes: &[u8]) -> Result<Self, Error> {
        const MACHINE_AT: usize = 18;
        if !Self::is_elf(bytes) {
            return Err(Error::NotElf(name));
        }
        let damaged = |reason: String| Error::Damaged(name.clone(), reason);
        let elf = match ElfFile32::<LittleEndian>::parse(bytes) {
            Ok(elf) if elf.elf_header().e_machine(LittleEndian) == EM_AVR => elf,
            Err(error) if bytes.get(MACHINE_AT).is_none_or(|&low| low == 83) => {
                return Err(damaged(error.to_string()));
            }
            _ => return Err(Error::NotAvr(name)),
        };
        sizes::check(&elf).map_err(|reason| damaged(reason.into()))?;
        let symbols: BTreeMap<String, u32> = elf
            .symbols()
            .filter_map(|symbol| Some((symbol.name().ok()?.into(), symbol.address() as u32)))
            .collect();
        let (mut flash, mut eeprom, mut node_id_at) = (Vec::new(), Vec::new(), Vec::new());
        for segment in elf.elf_program_headers() {
            if segment.p_type(LittleEndian) != PT_LOAD {
                continue;
            }
            let data = segment.data(LittleEndian, bytes);
            let data = data.map_err(|()| damaged("a segment lies outside the file".into()))?;
            let (runs_at, stored_at) =
                (segment.p_vaddr(LittleEndian), segment.p_paddr(LittleEndian));
            if EEPROM.contains(&stored_at) {
                place(&mut eeprom, stored_at - EEPROM.start, data);
            } else if FLASH.contains(&stored_at) {
                place(&mut flash, stored_at, data);
                node_id_at.extend(NODE_ID_SYMBOLS.iter().filter_map(|&symbol| {
                    let offset = symbols.get(symbol)?.checked_sub(runs_at)? as usize;
                    (offset + 2 <= data.len()).then_some(stored_at as usize + offset)
                }));
            }
        }
        if flash.is_empty() {
            return Err(damaged("it holds no code".into()));
        }
        let table =
            annex::table(&elf, &flash).map_err(|error| Error::Table(name.clone(), error))?;
        let target = Some(Target::read(&elf, &symbols));
        Ok(Self { name, flash, eeprom, table, symbols, target, node_id_at, elf: bytes.into() })
    }

    /// Gives the image another node id. Its identity stays.
    pub fn set_node_id(&mut self, node: u16) -> Result<(), Error> {
        if self.node_id_at.is_empty() {
            return Err(Error::NoNodeId(self.name.clone()));
        }
        self.flash = self.flash_of(node);
        Ok(())
    }

    /// The flash with this node id, if it has a place for one.
    pub fn flash_of(&self, node: u16) -> Vec<u8> {
        let mut flash = self.flash.clone();
        for &at in &self.node_id_at {
            flash[at..at + 2].copy_from_slice(&node.to_le_bytes());
        }
        flash
    }

    /// What the firmware was built for, if it uses motetrace.
    pub fn build(&self) -> Option<Build<'_>> {
        self.table.as_ref()?.build()
    }

    /// The node id in the image, if it has one.
    pub fn node_id(&self) -> Option<u16> {
        self.node_id_at.first().map(|&at| u16::from_le_bytes([self.flash[at], self.flash[at + 1]]))
    }
}

/// The file's name, and all of it.
fn read(path: &Path) -> Result<(String, Vec<u8>), Error> {
    let name = path.display().to_string();
    match Limit::IMAGE.read_file(path) {
        Ok(bytes) => Ok((name, bytes)),
        Err(error) => Err(Error::Read(name, error)),
    }
}

fn place(memory: &mut Vec<u8>, address: u32, data: &[u8]) {
    if !data.is_empty() {
        let range = address as usize..address as usize + data.len();
        memory.resize(memory.len().max(range.end), ERASED);
        memory[range].copy_from_slice(data);
    }
}
