//! The CC2420 radio. It filters addresses, checks CRCs and sends acknowledgements by itself.
//!
//! The names are those of its data sheet, SWRS041.

use crate::mac::{MAX_FRAME, PAN, Radio};
use core::convert::Infallible;
use embedded_hal::delay::DelayNs;
use embedded_hal::digital::{InputPin, OutputPin};
use embedded_hal::spi::Operation::{Read, Write};
use embedded_hal::spi::SpiDevice;

// Command strobes.
const SNOP: u8 = 0x00;
const SXOSCON: u8 = 0x01;
const SRXON: u8 = 0x03;
const STXONCCA: u8 = 0x05;
const SFLUSHRX: u8 = 0x08;
const SFLUSHTX: u8 = 0x09;

// Registers, and the RAM's place for the PAN id, which the short address follows.
const MDMCTRL0: u8 = 0x11;
const MDMCTRL1: u8 = 0x12;
const RXCTRL1: u8 = 0x17;
const FSCTRL: u8 = 0x18;
const SECCTRL0: u8 = 0x19;
const IOCFG0: u8 = 0x1C;
const TXFIFO: u8 = 0x3E;
const READ_RXFIFO: u8 = 0x40 | 0x3F;
const WRITE_PANID: [u8; 2] = [0x80 | 0x68, 0x80];

// Bits of the status byte, and of a received frame's last byte.
const XOSC16M_STABLE: u8 = 1 << 6;
const TX_ACTIVE: u8 = 1 << 3;
const CRC_OK: u8 = 1 << 7;

const FCS_BYTES: usize = 2;
/// The one that Wi-Fi overlaps least.
const CHANNEL: u16 = 26;

/// Each register's value after a reset, and what differs from it.
const SETTINGS: [(u8, u16); 6] = [
    (MDMCTRL0, 0x0AE2 | 1 << 4),           // AUTOACK
    (MDMCTRL1, 20 << 6),                   // CORR_THR, as the data sheet demands
    (RXCTRL1, 0x0A56 | 1 << 13),           // RXBPF_LOCUR, as it recommends
    (FSCTRL, 0x4165 + 5 * (CHANNEL - 11)), // FREQ
    (SECCTRL0, 0x03C4 & !(1 << 9)),        // no RXFIFO_PROTECTION, since nothing is encrypted
    (IOCFG0, 127),                         // FIFOP_THR, so that FIFOP rises only for a whole frame
];

/// A MicaZ's bus and pins cannot fail, so this takes only such.
pub struct Cc2420<Spi, Fifo, Fifop, Sfd> {
    pub spi: Spi,
    pub fifo: Fifo,
    pub fifop: Fifop,
    pub sfd: Sfd,
}

impl<Spi: SpiDevice<Error = Infallible>, Fifo, Fifop, Sfd> Cc2420<Spi, Fifo, Fifop, Sfd> {
    /// Powers the chip up, and has it listen for this address.
    pub fn start(
        &mut self,
        address: u16,
        mut vreg_en: impl OutputPin<Error = Infallible>,
        mut resetn: impl OutputPin<Error = Infallible>,
        mut delay: impl DelayNs,
    ) {
        let Ok(()) = resetn.set_low();
        let Ok(()) = vreg_en.set_high();
        delay.delay_us(600);
        let Ok(()) = resetn.set_high();
        self.strobe(SXOSCON);
        while self.strobe(SNOP) & XOSC16M_STABLE == 0 {
            delay.delay_us(100);
        }
        for (register, value) in SETTINGS {
            self.write(&[register], &value.to_be_bytes());
        }
        self.write(&WRITE_PANID, [PAN, address].map(u16::to_le_bytes).as_flattened());
        self.strobe(SRXON);
    }

    /// Gives the status from before the command.
    fn strobe(&mut self, command: u8) -> u8 {
        let mut byte = [command];
        let Ok(()) = self.spi.transfer_in_place(&mut byte);
        byte[0]
    }

    fn write(&mut self, address: &[u8], bytes: &[u8]) {
        let Ok(()) = self.spi.transaction(&mut [Write(address), Write(bytes)]);
    }

    fn read_rxfifo(&mut self, bytes: &mut [u8]) {
        let Ok(()) = self.spi.transaction(&mut [Write(&[READ_RXFIFO]), Read(bytes)]);
    }
}

impl<Spi, Fifo, Fifop, Sfd> Radio for Cc2420<Spi, Fifo, Fifop, Sfd>
where
    Spi: SpiDevice<Error = Infallible>,
    Fifo: InputPin<Error = Infallible>,
    Fifop: InputPin<Error = Infallible>,
    Sfd: InputPin<Error = Infallible>,
{
    fn load(&mut self, frame: &[u8]) {
        self.strobe(SFLUSHTX);
        self.write(&[TXFIFO, (frame.len() + FCS_BYTES) as u8], frame);
    }

    fn send_if_clear(&mut self) -> bool {
        self.strobe(STXONCCA);
        self.strobe(SNOP) & TX_ACTIVE != 0
    }

    fn has_frame(&mut self) -> bool {
        // The first read may lower FIFOP though a second frame waits. Bytes are of a whole frame if
        // they were there both before and after a moment at which none was coming in.
        let levels = [self.fifo.is_high(), self.sfd.is_low(), self.fifo.is_high()];
        levels == [Ok(true); 3] || self.fifop.is_high() == Ok(true)
    }

    fn receive<'a>(&mut self, buffer: &'a mut [u8; MAX_FRAME]) -> Option<&'a [u8]> {
        let Ok(overflowed) = self.fifo.is_low();
        let mut length = [0];
        self.read_rxfifo(&mut length);
        let Some(frame) = buffer.get_mut(..length[0].into()).filter(|_| !overflowed) else {
            // A flush must follow a read, and only a second one is sure to release SFD.
            self.strobe(SFLUSHRX);
            self.strobe(SFLUSHRX);
            return None;
        };
        self.read_rxfifo(frame);
        let (frame, [_rssi, quality]) = frame.split_last_chunk::<FCS_BYTES>()?;
        (quality & CRC_OK != 0).then_some(frame)
    }
}
