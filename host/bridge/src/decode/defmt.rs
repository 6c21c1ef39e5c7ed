//! Joins the records of a defmt message, and has defmt's own decoder format it.

use defmt_decoder::DecodeError;
use motetrace_events::Text;
use motetrace_image::Table;
use motetrace_protocol::table::{Entry, LEVELS};
use object::write::{Object, Symbol, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, SectionKind, SymbolFlags, SymbolKind, SymbolScope,
};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// No ring holds a longer message.
const MAX_MESSAGE: usize = 4096;

/// A firmware's format strings, and where each is.
pub struct Messages {
    table: defmt_decoder::Table,
    locations: HashMap<u64, (String, u32)>,
}

impl Messages {
    /// defmt's decoder reads only ELF files, so the symbols are put back into one.
    pub fn new(table: &Table) -> Option<Self> {
        let mut elf = Object::new(BinaryFormat::Elf, Architecture::Avr, Endianness::Little);
        let section = elf.add_section(Vec::new(), b".defmt".into(), SectionKind::Other);
        let (mut data, mut locations) = (Vec::new(), HashMap::new());
        for entry in table.entries() {
            let Entry::DefmtSymbol(symbol) = entry else { continue };
            let place =
                usize::from(symbol.address)..usize::from(symbol.address) + symbol.value.len();
            data.resize(data.len().max(place.end), 0);
            data[place].copy_from_slice(symbol.value);
            elf.add_symbol(Symbol {
                name: symbol.name.into(),
                value: symbol.address.into(),
                size: symbol.value.len() as u64,
                kind: SymbolKind::Data,
                scope: SymbolScope::Compilation,
                weak: false,
                section: SymbolSection::Section(section),
                flags: SymbolFlags::None,
            });
            if symbol.line > 0 {
                locations.insert(symbol.address.into(), (symbol.file.into(), symbol.line));
            }
        }
        elf.set_section_data(section, data, 1);
        Some(Self { table: defmt_decoder::Table::parse(&elf.write().ok()?).ok()??, locations })
    }

    fn format(&self, bytes: &[u8]) -> Result<Text, DecodeError> {
        let (frame, _) = self.table.decode(bytes)?;
        let level =
            frame.level().and_then(|level| LEVELS.into_iter().find(|l| *l == level.as_str()));
        let location = self.locations.get(&frame.index()).cloned();
        Ok(Text { text: frame.display_message().to_string(), location, level })
    }
}

/// The message that is under way, if its start has arrived.
#[derive(Default, Serialize, Deserialize)]
pub struct Assembler(Option<Vec<u8>>);

impl Assembler {
    /// Takes a record, and gives the message that it completes.
    pub fn push(
        &mut self,
        is_first: bool,
        bytes: &[u8],
        messages: Option<&Messages>,
    ) -> Result<Option<Text>, &'static str> {
        let messages = messages.ok_or("the ELF file has no table for defmt")?;
        let begun = self.0.take();
        // The gap that took its start has been shown.
        let Some(mut message) = is_first.then(Vec::new).or(begun) else { return Ok(None) };
        message.extend(bytes);
        // The decoder trusts its input in places.
        let format = std::panic::AssertUnwindSafe(|| messages.format(&message));
        match std::panic::catch_unwind(format) {
            Ok(Ok(text)) => Ok(Some(text)),
            Ok(Err(DecodeError::UnexpectedEof)) if message.len() < MAX_MESSAGE => {
                self.0 = Some(message);
                Ok(None)
            }
            _ => Err("it does not fit its format"),
        }
    }

    /// Says that records are missing here.
    pub fn interrupt(&mut self) {
        self.0 = None;
    }
}
