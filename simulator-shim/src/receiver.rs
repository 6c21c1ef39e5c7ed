//! A USART's receiver as the data sheet has it: two bytes of buffer behind a shift register.
//!
//! It replaces simavr's, which holds 64 bytes and so hides an overrun.

use crate::simavr::{Core, Vector};
use motetrace_boards::Uart;
use std::collections::VecDeque;

const DOR: u8 = 1 << 3;
const RXC: u8 = 1 << 7;
const RXEN: u8 = 1 << 4;
/// With the shift register.
const HELD_BYTES: usize = 3;

pub struct Receiver {
    registers: Uart,
    pub full: Vector,
    /// Each byte, and whether any was lost before it.
    bytes: VecDeque<(u8, bool)>,
}

impl Receiver {
    pub fn new(core: &mut Core, registers: Uart) -> Result<Self, String> {
        core.notice_reads(registers.data);
        let is_it = |v: &Vector| (v.flag.register, v.flag.mask) == (registers.status, RXC);
        let missing = || format!("simavr has no USART {} on this chip", registers.number);
        let full = core.vectors().into_iter().find(is_it).ok_or_else(missing)?;
        Ok(Self { registers, full, bytes: VecDeque::new() })
    }

    pub fn reset(&mut self) {
        self.bytes.clear();
    }

    pub fn receive(&mut self, core: &mut Core, byte: u8) {
        if *core.register(self.registers.control) & RXEN == 0 {
            return;
        }
        // A read of the empty buffer took nothing.
        core.take_read();
        let overrun = self.bytes.len() == HELD_BYTES;
        self.bytes.truncate(HELD_BYTES - 1);
        self.bytes.push_back((byte, overrun));
        self.show(core);
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Call it after each instruction, which may have read a byte or turned the receiver off.
    pub fn follow(&mut self, core: &mut Core) {
        if self.bytes.is_empty() {
            return;
        }
        if *core.register(self.registers.control) & RXEN == 0 {
            self.bytes.clear();
        } else if core.take_read() {
            self.bytes.pop_front();
        }
        self.show(core);
    }

    fn show(&self, core: &mut Core) {
        *core.register(self.registers.status) &= !(RXC | DOR);
        if let Some(&(byte, overrun)) = self.bytes.front() {
            *core.register(self.registers.data) = byte;
            *core.register(self.registers.status) |= if overrun { RXC | DOR } else { RXC };
        }
    }
}
