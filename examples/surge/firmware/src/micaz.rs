//! The MicaZ, with the light sensor of an MTS300 sensor board.

use crate::hal::{Delay, Pin, Spi};
use avr_device::atmega128a::{Peripherals, USART0, WDT};
use avr_device::interrupt;
use motetrace::CLOCK_HZ;
use surge_logic::cc2420::Cc2420;
use surge_logic::{Radio, TICKS_A_SECOND, Time};

const BAUD: u32 = 57_600;
const RISING_EDGE: u8 = 0b11;
const _: () = assert!(CLOCK_HZ == 1024 * TICKS_A_SECOND as u32, "Surge needs a MicaZ's clock");

pub struct MicaZ(Peripherals);

impl MicaZ {
    /// Starts tracing and the peripherals.
    pub fn start() -> Self {
        let Some(chip) = Peripherals::take() else { panic!() };
        // SAFETY: nothing else uses Timer1, and the radio transport leaves the USART to us.
        unsafe { motetrace::init_unchecked() };
        chip.USART0.ubrr0l().write(|w| w.set((CLOCK_HZ / 16 / BAUD - 1) as u8));
        chip.USART0.ucsr0b().write(|w| w.txen0().set_bit());

        chip.TC3.tccr3b().write(|w| w.cs3().prescale_1024());
        chip.TC3.etimsk().modify(|_, w| w.ocie3a().set_bit());
        chip.CPU.mcucr().modify(|_, w| w.se().set_bit());

        // PE5 powers the light sensor, which is on ADC1.
        chip.PORTE.porte().write(|w| w.pe5().set_bit());
        chip.PORTE.ddre().write(|w| w.pe5().set_bit());
        chip.ADC.adcsra().write(|w| w.aden().set_bit().adps().prescaler_64());
        // This pulls the fault's jumper up.
        chip.PORTC.portc().write(|w| w.pc7().set_bit());

        // SAFETY: this is in no critical section.
        unsafe { interrupt::enable() };
        Self(chip)
    }

    /// Starts the radio. Its CSn is the SPI's own PB0, and its FIFOP is INT6.
    pub fn radio(&self, address: u16) -> impl Radio {
        let Peripherals { PORTA, PORTB, PORTD, SPI, EXINT, .. } = &self.0;
        PORTA.ddra().write(|w| w.pa5().set_bit().pa6().set_bit());
        PORTB.portb().write(|w| w.pb0().set_bit());
        PORTB.ddrb().write(|w| w.pb0().set_bit().pb1().set_bit().pb2().set_bit());
        SPI.spsr().write(|w| w.spi2x().set_bit());
        SPI.spcr().write(|w| w.spe().set_bit().mstr().set_bit());
        EXINT.eicrb().write(|w| w.isc6().set(RISING_EDGE));
        EXINT.eimsk().write(|w| w.int().set(1 << 6));

        let mut radio = Cc2420 {
            spi: Spi(SPI, Pin(|high| _ = PORTB.portb().modify(|_, w| w.pb0().bit(high)))),
            fifo: Pin(|| PORTB.pinb().read().pb7().bit()),
            fifop: Pin(|| self.fifop()),
            sfd: Pin(|| PORTD.pind().read().pd4().bit()),
        };
        let vreg_en = Pin(|high| _ = PORTA.porta().modify(|_, w| w.pa5().bit(high)));
        let resetn = Pin(|high| _ = PORTA.porta().modify(|_, w| w.pa6().bit(high)));
        radio.start(address, vreg_en, resetn, Delay);
        radio
    }

    fn fifop(&self) -> bool {
        self.0.PORTE.pine().read().pe6().bit()
    }

    pub fn now(&self) -> Time {
        // All 16-bit registers of a timer share a latch, but no handler touches Timer3's.
        Time(self.0.TC3.tcnt3().read().bits())
    }

    pub fn light(&self) -> u16 {
        self.0.ADC.admux().write(|w| w.mux().adc1());
        self.convert()
    }

    /// ADC2 while a jumper holds PC7 low, or else 0: with nothing attached, that input floats.
    pub fn fault_level(&self) -> u16 {
        if self.0.PORTC.pinc().read().pc7().bit() {
            return 0;
        }
        self.0.ADC.admux().write(|w| w.mux().adc2());
        self.convert()
    }

    fn convert(&self) -> u16 {
        let adc = &self.0.ADC;
        adc.adcsra().modify(|_, w| w.adsc().set_bit());
        while adc.adcsra().read().adsc().bit_is_set() {}
        adc.adc().read().bits()
    }

    fn can_write(&self) -> bool {
        self.0.USART0.ucsr0a().read().udre0().bit()
    }

    /// Gives the UART a byte, if it has room.
    pub fn write(&self, byte: u8) -> bool {
        let has_room = self.can_write();
        if has_room {
            self.0.USART0.udr0().write(|w| w.set(byte));
        }
        has_room
    }

    /// Whether the deadline or a frame has come.
    pub fn is_due(&self, deadline: Time) -> bool {
        self.fifop() || self.now().has_reached(deadline)
    }

    /// Sleeps until that is so, or until the UART has room if that is wanted.
    pub fn sleep(&self, deadline: Time, wants_uart: bool) {
        interrupt::disable();
        self.0.TC3.ocr3a().write(|w| w.set(deadline.0));
        self.0.USART0.ucsr0b().modify(|_, w| w.udrie0().bit(wants_uart));
        while !(self.is_due(deadline) || wants_uart && self.can_write()) {
            // SAFETY: this is in no critical section. No interrupt can come between `sei` and the
            // next instruction, so none is missed.
            unsafe { core::arch::asm!("sei", "sleep", "cli") };
        }
        // SAFETY: this is in no critical section.
        unsafe { interrupt::enable() };
    }
}

/// Resets the chip by its watchdog, which keeps the RAM.
pub fn restart() -> ! {
    // SAFETY: nothing else uses the watchdog.
    unsafe { WDT::steal() }.wdtcr().write(|w| w.wde().set_bit());
    loop {
        avr_device::asm::nop();
    }
}

// The interrupts only end the sleep.

#[avr_device::interrupt(atmega128a)]
fn TIMER3_COMPA() {}

#[avr_device::interrupt(atmega128a)]
fn INT6() {}

#[avr_device::interrupt(atmega128a)]
fn USART0_UDRE() {
    // SAFETY: the main loop changes this register only with interrupts off.
    unsafe { USART0::steal() }.ucsr0b().modify(|_, w| w.udrie0().clear_bit());
}
