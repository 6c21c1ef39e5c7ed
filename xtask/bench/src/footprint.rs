//! The flash and RAM in an image.

use crate::workload::CASES;
use motetrace_lab::Firmware;
use motetrace_protocol::table::Entry;
use object::{Object, ObjectSymbol};
use xtask::Result;

/// Where RAM starts for avr-gcc's linker, on an ATmega128.
const RAM_START: u32 = 0x80_0100;

pub struct Footprint {
    /// The flash that each record's site takes, beyond loading its arguments.
    pub sites: Vec<f64>,
    /// All other flash.
    pub flash: f64,
    /// All variables, and any padding between them.
    pub ram: f64,
}

pub fn measure(firmware: &Firmware) -> Result<Footprint> {
    let bytes = std::fs::read(&firmware.path)?;
    let elf = object::File::parse(&*bytes)?;
    let size = |name: String| match elf.symbols().find(|symbol| symbol.name() == Ok(&name)) {
        Some(symbol) => Ok(symbol.size() as f64),
        None => Err(format!("{} has no {name}", firmware.path.display())),
    };
    let mut entries = firmware.image.table.iter().flat_map(|table| table.entries());
    let beside_code = entries.find_map(|entry| match entry {
        Entry::TracePoint(point) => Some(point.flash.len() as f64),
        _ => None,
    });
    let sites = CASES.iter().map(|case| {
        let code = size(format!("emit_{case}"))? - size(format!("load_{case}"))?;
        Ok(code + beside_code.unwrap_or(0.0))
    });
    let sites = sites.collect::<Result<Vec<_>>>()?;
    let end = firmware.image.symbols.get("_end").ok_or("the linker has left no `_end`")?;
    Ok(Footprint {
        flash: firmware.image.flash.len() as f64 - sites.iter().sum::<f64>(),
        ram: (end - RAM_START).into(),
        sites,
    })
}
