//! Refuses an ELF file that would take far more to read than its size suggests.
//!
//! Any number of segments or names can point at the same bytes.

use object::LittleEndian;
use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{Object, ObjectSection, ObjectSymbol};

/// A linker lets a name share the end of a longer one, so all together may be somewhat longer than
/// the file.
const NAMES_PER_BYTE: usize = 4;

/// The error says what is wrong.
pub fn check(elf: &ElfFile32<LittleEndian>) -> Result<(), &'static str> {
    let size = elf.data().len();
    let loaded = elf.elf_program_headers().iter().filter(|it| it.p_type(LittleEndian) == PT_LOAD);
    // One that lies outside the file has a message of its own.
    let segments = loaded.flat_map(|it| it.data(LittleEndian, elf.data()));
    if !fit(segments, size) {
        return Err("its segments are larger than the file");
    }
    // A name that has no end takes as long to find that out as one that fills the file.
    let sections = elf.sections().map(|it| it.name_bytes());
    let names = sections.chain(elf.symbols().map(|it| it.name_bytes()));
    let names = names.map(|name| name.unwrap_or(elf.data()));
    if !fit(names, NAMES_PER_BYTE * size) {
        return Err("its sections' and symbols' names are longer than the file");
    }
    Ok(())
}

fn fit<'a>(mut parts: impl Iterator<Item = &'a [u8]>, room: usize) -> bool {
    parts.try_fold(room, |room, part| room.checked_sub(part.len())).is_some()
}
