use crate::{Error, Flashing};
use serde::Deserialize;

pub(crate) const CHIPS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/chips.rs"));

/// Where a chip keeps the registers that tracing uses. Addresses are in data space.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chip {
    #[serde(skip)]
    name: String,
    /// The chip's module in the avr-device crate.
    pub avr_device: String,
    /// What Arduino's tools call their usual board with this chip, if they have one.
    pub arduino: Option<String>,
    /// The size of its flash.
    pub flash_bytes: u32,
    /// The size of its RAM.
    pub ram_bytes: u16,
    /// The size of its EEPROM.
    pub eeprom_bytes: u16,
    /// The letters of its ports.
    pub ports: String,
    /// The number of its ADC's inputs.
    pub adc_inputs: u8,
    /// `MCUSR`.
    pub reset_flags: u16,
    /// The register that holds `SE`.
    pub sleep_control: u16,
    /// The position of `SE`.
    pub sleep_enable_bit: u8,
    /// The positions of `SM0`, `SM1` and `SM2`, in the same register.
    pub sleep_mode_bits: [u8; 3],
    /// avr-libc's names of the interrupts from vector 1 on, without `_vect`. An unused one is empty.
    pub vectors: Vec<String>,
    /// The EEPROM's registers.
    pub eeprom: Eeprom,
    /// The timer that can count a watch crystal.
    pub crystal_timer: CrystalTimer,
    /// What it takes to flash it.
    pub flashing: Flashing,
    uart: Vec<Uart>,
    timer: Vec<Timer>,
}

/// The registers of the EEPROM.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Eeprom {
    /// `EECR`.
    pub control: u16,
    /// `EEDR`.
    pub data: u16,
    /// `EEARL`, which `EEARH` follows.
    pub address: u16,
}

/// The registers of one USART.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Uart {
    /// The `n` in the names.
    pub number: u8,
    /// `UDRn`.
    pub data: u16,
    /// `UCSRnA`.
    pub status: u16,
    /// `UCSRnB`.
    pub control: u16,
    /// `UCSRnC`.
    pub format: u16,
    /// `UBRRnL`.
    pub baud_low: u16,
    /// `UBRRnH`.
    pub baud_high: u16,
    /// The interrupt of an empty data register.
    pub empty_vector: u8,
}

/// The registers of one 16-bit timer.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timer {
    /// The `n` in the names.
    pub number: u8,
    /// `TCCRnA`.
    pub control_a: u16,
    /// `TCCRnB`.
    pub control_b: u16,
    /// `TCNTnL`, which `TCNTnH` follows.
    pub count: u16,
    /// The register that holds `OCIEnA` and `OCIEnB`.
    pub mask: u16,
    /// `OCRnAL` and `OCRnBL`. Each is followed by its high byte.
    pub compares: [u16; 2],
    /// The positions of `OCIEnA` and `OCIEnB`.
    pub compare_bits: [u8; 2],
    /// The interrupts of compare matches A and B.
    pub compare_vectors: [u8; 2],
}

/// The registers of the asynchronous 8-bit timer, which alone runs in power-save.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CrystalTimer {
    /// The `n` in the names.
    pub number: u8,
    /// `TCCRnA`, if the chip has one beside `control`.
    pub mode: Option<u16>,
    /// The register that holds `CSn0` to `CSn2`.
    pub control: u16,
    /// `TCNTn`.
    pub count: u16,
    /// `OCRn` or `OCRnA`.
    pub compare: u16,
    /// The register that holds its interrupt's enable bit.
    pub mask: u16,
    /// The position of that bit.
    pub compare_bit: u8,
    /// The interrupt of that compare match.
    pub compare_vector: u8,
    /// `ASSR`.
    pub status: u16,
    /// The position of `ASn`. All bits below it say that a register is busy.
    pub async_bit: u8,
}

impl Chip {
    /// The chip that avr-gcc calls `mcu`.
    pub fn find(mcu: &str) -> Result<Self, Error> {
        let (name, text) = CHIPS
            .iter()
            .find(|(name, _)| *name == mcu)
            .ok_or_else(|| Error::UnknownChip(mcu.into()))?;
        let chip = toml::from_str(text).map_err(|error| Error::Parse(mcu.into(), error))?;
        Ok(Self { name: (*name).into(), ..chip })
    }

    /// All chips.
    pub fn all() -> impl Iterator<Item = Self> {
        CHIPS.iter().filter_map(|(name, _)| Self::find(name).ok())
    }

    /// What avr-gcc calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// USART `number`.
    pub fn uart(&self, number: u8) -> Result<Uart, Error> {
        self.unit("USART", &self.uart, |uart| uart.number, number)
    }

    /// Timer `number`.
    pub fn timer(&self, number: u8) -> Result<Timer, Error> {
        self.unit("16-bit timer", &self.timer, |timer| timer.number, number)
    }

    fn unit<T: Copy>(
        &self,
        unit: &'static str,
        units: &[T],
        number_of: fn(&T) -> u8,
        number: u8,
    ) -> Result<T, Error> {
        units.iter().find(|unit| number_of(unit) == number).copied().ok_or_else(|| {
            let known = units.iter().map(number_of).collect();
            Error::NoSuchUnit { mcu: self.name.clone(), unit, number, known }
        })
    }
}
