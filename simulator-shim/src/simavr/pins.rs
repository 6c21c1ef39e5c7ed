//! Drives the chip's inputs from outside.

use super::{Bit, Core, Vector, bit, vector};
use simavr_ffi as ffi;
use std::ptr::NonNull;

/// One pin of a core's ports.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pin {
    port: NonNull<ffi::avr_ioport_t>,
    bit: u8,
    /// `PINx`, `DDRx` and `PORTx`.
    pub input: u16,
    pub direction: u16,
    pub output: u16,
}

impl Core {
    /// The pin `P<letter><bit>`.
    pub fn pin(&self, letter: char, bit: u8) -> Result<Pin, String> {
        let mut pins = self.modules::<ffi::avr_ioport_t>(c"port").filter_map(|port| {
            let port = NonNull::new(port)?;
            // SAFETY: each module of the kind "port" starts an `avr_ioport_t`.
            let &ffi::avr_ioport_t { name, r_pin, r_ddr, r_port, .. } = unsafe { port.as_ref() };
            let is_it = char::from(name.to_ne_bytes()[0]) == letter && bit < 8;
            is_it.then_some(Pin { port, bit, input: r_pin, direction: r_ddr, output: r_port })
        });
        pins.next().ok_or_else(|| format!("the chip has no pin P{letter}{bit}"))
    }

    /// The level at which the chip holds a pin, if that is an output.
    pub fn output(&mut self, pin: Pin) -> Option<bool> {
        let [is_output, high] = [pin.direction, pin.output]
            .map(|register| *self.register(register) >> pin.bit & 1 != 0);
        is_output.then_some(high)
    }

    /// Holds a pin at a level, against its pull-up. Call it again after a reset.
    pub fn drive(&mut self, pin: Pin, high: bool) {
        let (mask, value) = (1 << pin.bit, u8::from(high) << pin.bit);
        let is_input = self.output(pin).is_none();
        // SAFETY: the port is this core's, and has an IRQ for each of its eight bits.
        unsafe {
            let port = pin.port.as_ptr();
            (*port).external.pull_mask |= mask;
            (*port).external.pull_value = (*port).external.pull_value & !mask | value;
            if is_input {
                ffi::avr_raise_irq((*port).io.irq.add(pin.bit.into()), high.into());
            }
        }
        // simavr passes on only a change, and a reset has cleared this behind its back.
        *self.register(pin.input) = *self.register(pin.input) & !mask | value;
    }

    /// Puts a voltage on an input of the ADC. A reset leaves it.
    pub fn set_voltage(&mut self, channel: u8, millivolts: u16) {
        for adc in self.modules::<ffi::avr_adc_t>(c"adc") {
            // SAFETY: each module of that kind starts an `avr_adc_t`.
            if let Some(input) = unsafe { &mut (*adc).adc_values }.get_mut(usize::from(channel)) {
                *input = millivolts;
            }
        }
    }

    /// The vectors of `INT0` and those like it, each with the bits that choose its edge.
    pub fn external_vectors(&self) -> Vec<(Vector, Bit)> {
        // SAFETY: each module of the kind "extint" starts an `avr_extint_t`.
        let of_module = |module: *mut ffi::avr_extint_t| unsafe {
            (*module).eint.iter_mut().filter_map(|interrupt| {
                let [low, high] = interrupt.isc.map(bit);
                Some((
                    vector(&raw mut interrupt.vector)?,
                    Bit { mask: low.mask | high.mask, ..low },
                ))
            })
        };
        self.modules(c"extint").flat_map(of_module).collect()
    }
}
