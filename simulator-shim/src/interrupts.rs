//! Decides which interrupt the chip would take.
//!
//! simavr queues an interrupt only at the moment at which it is raised. On the chip, a flag that is
//! already set fires when it is enabled, and an empty UART fires for as long as it is empty.

use crate::simavr::{Bit, Core, Vector};

pub struct Interrupts {
    all: Vec<Vector>,
    /// Those that fire if they are enabled after their flag was set.
    latching: Vec<Vector>,
    /// Those of `INT0` and its like, whose flags simavr does not let firmware clear, and their modes.
    external: Vec<(Vector, Bit)>,
    /// The numbers of those that follow their flags.
    levels: [u8; 2],
    /// False only if no interrupt is requested.
    pub unsettled: bool,
}

impl Interrupts {
    pub fn new(core: &mut Core, levels: [Vector; 2], uart_done: Vector) -> Result<Self, String> {
        let mut latching = core.timer_vectors();
        latching.push(uart_done);
        let external = core.external_vectors();
        for &(vector, mode) in &external {
            core.intercept(vector.flag.register)?;
            core.intercept(mode.register)?;
            latching.push(vector);
        }
        latching.iter().try_for_each(|vector| core.intercept(vector.enable.register))?;
        Ok(Self {
            all: core.vectors(),
            latching,
            external,
            levels: levels.map(|vector| vector.number),
            unsettled: false,
        })
    }

    /// Makes the write if it is to the flags of the external interrupts, and says whether it was.
    pub fn write(&self, core: &mut Core, register: u16, value: u8) -> bool {
        for &(vector, mode) in &self.external {
            // simavr sets the flag for a low level too, which must not count as an edge.
            let leaves_level =
                mode.register == register && !core.is_set(mode) && value & mode.mask != 0;
            if leaves_level || vector.flag.register == register && value & vector.flag.mask != 0 {
                core.acknowledge(vector);
                *core.register(vector.flag.register) &= !vector.flag.mask;
            }
        }
        self.external.iter().any(|(vector, _)| vector.flag.register == register)
    }

    /// Call this when a flag or an enable bit may have changed behind simavr's back.
    pub fn reconsider(&mut self, core: &mut Core) {
        for &vector in &self.latching {
            if core.is_set(vector.flag) && core.is_set(vector.enable) {
                core.raise(vector);
            }
        }
        self.unsettled = true;
    }

    /// Takes the most urgent request, if `allowed`.
    pub fn take(&mut self, core: &mut Core, allowed: bool) -> Option<u8> {
        self.unsettled |= core.take_raised();
        if !(self.unsettled && allowed) {
            return None;
        }
        let requested = self.all.iter().find(|vector| {
            let level = self.levels.contains(&vector.number);
            let raised = if level { core.is_set(vector.flag) } else { core.is_pending(**vector) };
            raised && core.is_set(vector.enable)
        });
        self.unsettled = requested.is_some();
        let vector = *requested?;
        if !self.levels.contains(&vector.number) {
            core.acknowledge(vector);
        }
        Some(vector.number)
    }
}
