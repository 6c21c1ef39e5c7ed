//! Reads the table from an ELF file, and adds what else in that file a decoder needs.
//!
//! A capture stores the result, and so can do without the file.

use crate::program::names;
use crate::{Table, TableError};
use motetrace_protocol::table::{self, SECTION, kind};
use object::read::elf::ElfFile32;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolKind};
use std::path::Path;

type Elf<'a> = ElfFile32<'a, LittleEndian>;

pub fn table(elf: &Elf<'_>, flash: &[u8]) -> Result<Option<Table>, TableError> {
    let Some(section) = elf.section_by_name(SECTION) else { return Ok(None) };
    let mut bytes = section.data().map_err(|_| table::Error::Malformed(0))?.to_vec();
    let address = |name| elf.symbol_by_name(name).map(|symbol| symbol.address());
    if let (Some(_), Some(end)) = (address("__motetrace_sums_code"), address("_etext")) {
        append(&mut bytes, kind::CODE_SUM, &[&code_sum(flash, end)]);
    }
    if address("__cyg_profile_func_enter").is_some() {
        append_functions(&mut bytes, elf);
    }
    append_defmt(&mut bytes, elf).map_err(TableError::Defmt)?;
    Table::parse(bytes).map(Some)
}

/// An entry that is too long to state is left out.
fn append(table: &mut Vec<u8>, kind: u8, fields: &[&[u8]]) {
    let body = fields.concat();
    if let Ok(length) = u16::try_from(body.len()) {
        table.extend([&[table::VERSION, kind][..], &length.to_le_bytes(), &body].concat());
    }
}

/// As the mote computes it, over the code that `lpm` reaches.
fn code_sum(flash: &[u8], end: u64) -> [u8; 4] {
    let (sum, sum_of_sums) =
        flash.iter().take(end.min(0xFFFF) as usize).fold((0u16, 0u16), |(a, b), &byte| {
            let a = a.wrapping_add(byte.into());
            (a, b.wrapping_add(a))
        });
    (u32::from(sum) | u32::from(sum_of_sums) << 16).to_le_bytes()
}

fn append_functions(table: &mut Vec<u8>, elf: &Elf<'_>) {
    for symbol in elf.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
        let (Ok(name), Ok(address)) = (symbol.name(), u16::try_from(symbol.address() / 2)) else {
            continue;
        };
        // gcc puts a suffix on the copies that it makes of a function.
        let name = name.split('.').next().unwrap_or_default();
        let name = names::of_cpp(name).unwrap_or(name.into());
        append(table, kind::FUNCTION, &[&address.to_le_bytes(), name.as_bytes(), &[0]]);
    }
}

fn append_defmt(table: &mut Vec<u8>, elf: &Elf<'_>) -> Result<(), String> {
    let Some(section) = elf.section_by_name(".defmt") else { return Ok(()) };
    let messages = defmt_decoder::Table::parse(elf.data()).map_err(|error| error.to_string())?;
    // Source lines are there only if the firmware was built with debug information.
    let locations = messages.and_then(|messages| messages.get_locations(elf.data()).ok());
    for symbol in elf.symbols() {
        let name = symbol.name().unwrap_or_default();
        let is_setting =
            name.contains("_defmt_version_ = ") || name.contains("_defmt_encoding_ = ");
        if symbol.section_index() != Some(section.index()) && !is_setting {
            continue;
        }
        let location = locations.as_ref().and_then(|all| all.get(&symbol.address()));
        let (file, line) =
            location.map_or(("".into(), 0), |at| (shorten(&at.file), at.line as u32));
        let value = section.data_range(symbol.address(), symbol.size()).ok().flatten();
        let (address, line) = ((symbol.address() as u16).to_le_bytes(), line.to_le_bytes());
        let fields = [
            &address[..],
            &line,
            file.as_bytes(),
            &[0],
            name.as_bytes(),
            &[0],
            value.unwrap_or(&[]),
        ];
        append(table, kind::DEFMT_SYMBOL, &fields);
    }
    Ok(())
}

/// From `src/` on. The folders before it would only tell a colleague about this machine.
fn shorten(file: &Path) -> String {
    let file = file.to_string_lossy().replace('\\', "/");
    file[file.rfind("/src/").or(file.rfind('/')).map_or(0, |slash| slash + 1)..].into()
}
