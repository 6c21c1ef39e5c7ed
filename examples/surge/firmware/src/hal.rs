//! The ATmega's registers as embedded-hal's pins, bus and delay.

use avr_device::atmega128a::SPI;
use core::convert::Infallible;
use embedded_hal::delay::DelayNs;
use embedded_hal::digital::{self, InputPin, OutputPin};
use embedded_hal::spi::{self, Operation, SpiDevice};

/// It holds a function that reads the level, or one that sets it.
pub struct Pin<F>(pub F);

impl<F> digital::ErrorType for Pin<F> {
    type Error = Infallible;
}

impl<F: FnMut() -> bool> InputPin for Pin<F> {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(self.0())
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(!self.0())
    }
}

impl<F: FnMut(bool)> OutputPin for Pin<F> {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.0(false);
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.0(true);
        Ok(())
    }
}

pub struct Delay;

impl DelayNs for Delay {
    fn delay_ns(&mut self, ns: u32) {
        // A cycle at 7.3728 MHz takes a little more than 128 ns.
        avr_device::asm::delay_cycles(ns / 128 + 1);
    }
}

/// The bus, and the pin that selects its only device.
pub struct Spi<'a, Select>(pub &'a SPI, pub Select);

impl<Select> Spi<'_, Select> {
    fn exchange(&self, byte: u8) -> u8 {
        self.0.spdr().write(|w| w.set(byte));
        while self.0.spsr().read().spif().bit_is_clear() {}
        self.0.spdr().read().bits()
    }
}

impl<Select> spi::ErrorType for Spi<'_, Select> {
    type Error = Infallible;
}

impl<Select: OutputPin<Error = Infallible>> SpiDevice for Spi<'_, Select> {
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), Infallible> {
        self.1.set_low()?;
        for operation in operations {
            match operation {
                Operation::Read(bytes) => bytes.fill_with(|| self.exchange(0)),
                Operation::Write(bytes) => bytes.iter().for_each(|&byte| _ = self.exchange(byte)),
                Operation::TransferInPlace(bytes) => {
                    bytes.iter_mut().for_each(|byte| *byte = self.exchange(*byte));
                }
                Operation::Transfer(read, write) => {
                    for at in 0..read.len().max(write.len()) {
                        let answer = self.exchange(write.get(at).copied().unwrap_or(0));
                        read.get_mut(at).into_iter().for_each(|byte| *byte = answer);
                    }
                }
                Operation::DelayNs(ns) => Delay.delay_ns(*ns),
            }
        }
        self.1.set_high()
    }
}
