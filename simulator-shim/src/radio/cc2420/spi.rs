//! The commands on the SPI: strobes, and access to the registers, the FIFOs and the RAM.

use super::registers::{self, MAIN, RSSI};
use super::{Cc2420, Mode, OSCILLATOR_START_NS};

pub const SXOSCON: u8 = 0x01;
pub const SRXON: u8 = 0x03;
pub const STXON: u8 = 0x04;
pub const STXONCCA: u8 = 0x05;
pub const SRFOFF: u8 = 0x06;
const SXOSCOFF: u8 = 0x07;
pub const SFLUSHRX: u8 = 0x08;
pub const SFLUSHTX: u8 = 0x09;
pub const SACK: u8 = 0x0A;
pub const SACKPEND: u8 = 0x0B;
pub const TXFIFO: u8 = 0x3E;
pub const RXFIFO: u8 = 0x3F;
pub const READ: u8 = 0x40;
pub const RAM: u8 = 0x80;
/// In the second byte of an access to the RAM.
const READ_ONLY: u8 = 0x20;
/// In `MAIN`.
const RESET_N: u16 = 1 << 15;

/// What the next byte means. Only the end of the selection ends an access to a FIFO or the RAM.
#[derive(Clone, Copy)]
pub enum Access {
    Command,
    Read { value: u16, is_low: bool },
    Write { address: u8, high: Option<u8> },
    Fifo { command: u8 },
    Bank { offset: u8 },
    Ram { address: usize, read_only: bool },
}

impl Cc2420 {
    /// Takes one byte, and gives the one that goes the other way meanwhile.
    pub fn exchange(&mut self, byte: u8) -> u8 {
        if !(self.controls.selected && self.is_working()) {
            return 0;
        }
        let status = self.status();
        let answer;
        (answer, self.access) = match self.access {
            Access::Command => (status, self.command(byte)),
            Access::Read { value, is_low: false } => {
                (value.to_be_bytes()[0], Access::Read { value, is_low: true })
            }
            Access::Read { value, is_low: true } => (value.to_be_bytes()[1], Access::Command),
            Access::Write { address, high: None } => {
                (0, Access::Write { address, high: Some(byte) })
            }
            Access::Write { address, high: Some(high) } => {
                self.write(address, u16::from_be_bytes([high, byte]));
                (0, Access::Command)
            }
            Access::Bank { offset } => {
                let address = usize::from(byte >> 6) << 7 | usize::from(offset);
                (0, Access::Ram { address, read_only: byte & READ_ONLY != 0 })
            }
            // The RAM needs the oscillator.
            access if !self.is_stable() => (0, access),
            Access::Fifo { command } => (self.fifo(command, byte).unwrap_or(status), self.access),
            Access::Ram { address, read_only } => {
                let old = self.memory.byte(address).map_or(0, |place| {
                    if read_only { *place } else { std::mem::replace(place, byte) }
                });
                (old, Access::Ram { address: address + 1, read_only })
            }
        };
        answer
    }

    fn status(&self) -> u8 {
        let is_sending = matches!(self.mode, Mode::Sending(_));
        let is_locked = match self.mode {
            Mode::Listening { since_ns, .. } => since_ns <= self.now_ns,
            _ => is_sending,
        };
        let flags = [
            (6, self.is_stable()),
            (5, self.memory.tx.underflowed),
            (3, is_sending),
            (2, is_locked),
            (1, self.dbm().is_some()),
        ];
        flags.into_iter().map(|(bit, is_set)| u8::from(is_set) << bit).sum()
    }

    fn command(&mut self, command: u8) -> Access {
        match command & !READ {
            RAM.. => Access::Bank { offset: command & !RAM },
            TXFIFO | RXFIFO => Access::Fifo { command },
            strobe @ ..MAIN => {
                self.strobe(strobe);
                Access::Command
            }
            address if command & READ == 0 => Access::Write { address, high: None },
            address => {
                let value = self.registers.read(address);
                let rssi = self.dbm().filter(|_| address == RSSI).map(registers::rssi);
                let value = rssi.map_or(value, |rssi| value & 0xFF00 | u16::from(rssi));
                Access::Read { value, is_low: false }
            }
        }
    }

    fn write(&mut self, address: u8, value: u16) {
        if address == MAIN && value & RESET_N == 0 {
            self.reset();
        }
        self.registers.write(address, value);
        self.measure();
    }

    fn fifo(&mut self, command: u8, byte: u8) -> Option<u8> {
        match command {
            TXFIFO => self.memory.tx.push(byte),
            RXFIFO => self.memory.rx.push(byte),
            _ if command == RXFIFO | READ => return Some(self.memory.rx.pop()),
            _ => {}
        }
        None
    }

    fn strobe(&mut self, strobe: u8) {
        let is_sending = matches!(self.mode, Mode::Sending(_));
        match strobe {
            SXOSCON => self.stable_ns = self.stable_ns.or(Some(self.now_ns + OSCILLATOR_START_NS)),
            SXOSCOFF => {
                self.enter(Mode::Idle);
                self.stable_ns = None;
            }
            _ if !self.is_stable() => {}
            SRXON if !is_sending => self.listen(),
            STXON if !is_sending => self.start_frame(),
            STXONCCA if self.is_clear() => self.start_frame(),
            SRFOFF => self.enter(Mode::Idle),
            SFLUSHRX => {
                self.memory.rx.flush();
                if let Mode::Listening { reception, .. } = &mut self.mode {
                    *reception = None;
                }
            }
            SFLUSHTX => self.memory.tx.flush(),
            SACK | SACKPEND => {
                self.data_pending = strobe == SACKPEND;
                match &mut self.mode {
                    Mode::Listening { reception: Some(frame), .. } => frame.acknowledge = true,
                    // The last frame has had its own, so the strobe only sets the flag.
                    _ if self.registers.acknowledges() => {}
                    Mode::Listening { .. } => self.start_acknowledgement(),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}
