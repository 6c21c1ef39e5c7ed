//! Whether an image is for a board's chip, and fits into it.

use crate::Error;
use motetrace_boards::{Board, Chip};
use motetrace_image::{Image, Target};

/// Where avr-gcc's linker puts the RAM.
const RAM: u32 = 0x80_0000;

/// Checks all that does not depend on the programmer.
pub fn check(image: &Image, board: &Board, chip: &Chip) -> Result<(), Error> {
    if let Some(built) = other_chip(image, chip) {
        let (image, board, has) = (image.name.clone(), board.name.clone(), board.mcu.clone());
        return Err(Error::WrongChip { image, built, board, has });
    }
    room(image, board, "flash", image.flash.len(), chip.flash_bytes as usize)?;
    room(image, board, "EEPROM", image.eeprom.len(), chip.eeprom_bytes.into())?;
    let address = |symbol| image.symbols.get(symbol)?.checked_sub(RAM);
    match (address("__data_start").or(address("__bss_start")), address("_end")) {
        // Variables that start beyond the chip's RAM are in an external one.
        (Some(start), Some(end)) if start <= chip.flashing.ram_end.into() => {
            room(image, board, "RAM", end.saturating_sub(start) as usize, chip.ram_bytes.into())
        }
        _ => Ok(()),
    }
}

/// Checks that the image leaves the boot loader alone.
pub fn check_beside_boot_loader(image: &Image, board: &Board, chip: &Chip) -> Result<(), Error> {
    let taken = board.boot_loader.as_ref().map_or(0, |loader| loader.bytes);
    let free = chip.flash_bytes.saturating_sub(taken) as usize;
    room(image, board, "flash beside the boot loader", image.flash.len(), free)
}

fn room(
    image: &Image,
    board: &Board,
    memory: &'static str,
    needs: usize,
    has: usize,
) -> Result<(), Error> {
    if needs <= has {
        return Ok(());
    }
    let (image, board) = (image.name.clone(), board.name.clone());
    Err(Error::TooLarge { image, needs, memory, board, has })
}

/// What the image is for, if that is not this chip.
fn other_chip(image: &Image, chip: &Chip) -> Option<String> {
    let target = image.target.as_ref()?;
    let build = image.build();
    match target.mcu.as_deref().or(build.map(|build| build.mcu)) {
        Some(mcu) if mcu == chip.name() || chip.flashing.aliases.iter().any(|a| a == mcu) => None,
        Some(mcu) => Some(format!("an {mcu}")),
        None => unnamed_other_chip(target, chip),
    }
}

/// The tool chains of TinyOS's day do not name the chip, but its stack and instruction set show it.
fn unnamed_other_chip(target: &Target, chip: &Chip) -> Option<String> {
    let own = &chip.flashing;
    let is_another_chips = |stack: &u16| {
        *stack > own.ram_end
            || *stack < own.ram_end && Chip::all().any(|other| other.flashing.ram_end == *stack)
    };
    if let Some(stack) = target.stack.filter(is_another_chips) {
        return Some(format!("a chip whose RAM ends at {stack:#x}"));
    }
    // Older linkers count the chips of avr51 as avr5.
    let built = target.architecture;
    let fits = built == own.elf_architecture || (built, own.elf_architecture) == (5, 51);
    (!fits).then(|| format!("a chip of the family avr{built}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_elf_file_that_names_no_chip_is_judged_by_its_stack_and_family() {
        for (architecture, stack, mcu, fits) in [
            (5, 0x10FF, "atmega128", true),
            (51, 0x1000, "atmega128", true),
            (51, 0x21FF, "atmega128", false),
            (51, 0x10FF, "atmega1281", false),
            (51, 0x21FF, "atmega2560", false),
            (5, 0x10FF, "atmega328p", false),
        ] {
            let target = Target { mcu: None, architecture, stack: Some(stack) };
            let other = unnamed_other_chip(&target, &Chip::find(mcu).unwrap());
            assert_eq!(other.is_none(), fits, "{target:?} on an {mcu}");
        }
    }
}
