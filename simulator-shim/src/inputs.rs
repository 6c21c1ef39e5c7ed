//! Gives a mote the inputs of its plan, each at its time.

use crate::clock::Clock;
use crate::receiver::Receiver;
use crate::simavr::{Core, Pin};
use motetrace_sim_messages::Input;
use std::cmp::Reverse;
use std::collections::BTreeMap;

enum Action {
    Voltage(u8, u16),
    Level(Pin, bool),
    Byte(u8),
}

pub struct Inputs {
    /// With their cycles, latest first.
    waiting: Vec<(u64, Action)>,
    /// The last level of each pin, which outlasts a reset.
    held: BTreeMap<Pin, bool>,
    /// The cycle of the next, or `u64::MAX`.
    pub due_at: u64,
}

impl Inputs {
    pub fn new(core: &Core, clock: Clock, inputs: &[(u64, Input)]) -> Result<Self, String> {
        let action = |&(time_ns, input): &(u64, Input)| {
            let action = match input {
                Input::Voltage { channel, millivolts } => Action::Voltage(channel, millivolts),
                Input::Level { port, bit, high } => Action::Level(core.pin(port, bit)?, high),
                Input::Byte(byte) => Action::Byte(byte),
            };
            Ok((clock.cycle_at(time_ns), action))
        };
        let mut waiting = inputs.iter().map(action).collect::<Result<Vec<_>, String>>()?;
        waiting.sort_by_key(|(cycle, _)| *cycle);
        waiting.reverse();
        let due_at = waiting.last().map_or(u64::MAX, |(cycle, _)| *cycle);
        Ok(Self { waiting, held: BTreeMap::new(), due_at })
    }

    /// Adds bytes for the USART, each with its cycle.
    pub fn add_bytes(&mut self, bytes: impl DoubleEndedIterator<Item = (u64, u8)>) {
        self.waiting.splice(..0, bytes.rev().map(|(cycle, byte)| (cycle, Action::Byte(byte))));
        self.waiting.sort_by_key(|(cycle, _)| Reverse(*cycle));
        self.due_at = self.waiting.last().map_or(u64::MAX, |(cycle, _)| *cycle);
    }

    pub fn reset(&self, core: &mut Core) {
        self.held.iter().for_each(|(&pin, &high)| core.drive(pin, high));
    }

    /// Without a receiver, as when its clock has stopped, bytes are lost.
    pub fn catch_up(&mut self, core: &mut Core, mut receiver: Option<&mut Receiver>) {
        while let Some((_, action)) = self.waiting.pop_if(|(cycle, _)| *cycle <= core.cycle()) {
            match action {
                Action::Voltage(channel, millivolts) => core.set_voltage(channel, millivolts),
                Action::Level(pin, high) => {
                    self.held.insert(pin, high);
                    core.drive(pin, high);
                }
                Action::Byte(byte) => receiver.iter_mut().for_each(|uart| uart.receive(core, byte)),
            }
        }
        self.due_at = self.waiting.last().map_or(u64::MAX, |(cycle, _)| *cycle);
    }
}
