//! Radios on a bench, driven through their SPI as firmware would.

use super::registers::{FSCTRL, IOCFG0, IOCFG1, MDMCTRL0, RSSI, TXCTRL};
use super::spi::*;
use super::*;
use crate::radio::Air;
use motetrace_sim_messages::{Link, Quality, Topology};

const ON: Controls = Controls { selected: false, powered: true, in_reset: false };
/// `MDMCTRL0` at reset, with automatic acknowledgements, and without address recognition.
const AUTOACK: u16 = 0x0AF2;
const PROMISCUOUS: u16 = 0x02E2;

/// Radios that listen, in the PAN 0x22, each with its position as its address.
struct Bench {
    radios: Vec<Cc2420>,
    air: Air,
    now_ns: u64,
}

/// A data frame that asks for an acknowledgement, with its length. It is 20 bytes on the air.
fn data(to: u16, sequence: u8) -> Vec<u8> {
    let [low, high] = to.to_le_bytes();
    vec![14, 0x61, 0x88, sequence, 0x22, 0, low, high, 9, 0, 1, 2, 3]
}

fn link(from: u32, to: u32, rssi_dbm: i16) -> Link {
    Link { from, to, quality: Quality { rssi_dbm, ..Quality::default() } }
}

impl Bench {
    fn with(count: u8, quality: Quality) -> Self {
        Self::new(count, &Topology { everyone: Some(quality), links: Vec::new() })
    }

    fn linked(count: u8, links: &[Link]) -> Self {
        Self::new(count, &Topology { everyone: None, links: links.into() })
    }

    fn new(count: u8, topology: &Topology) -> Self {
        let radios = (0..count).map(|n| Cc2420::new(Rng::with_seed(n.into()))).collect();
        let air = Air::new(topology, vec![Vec::new(); count.into()], Rng::with_seed(1));
        let mut bench = Self { radios, air, now_ns: 0 };
        (0..count.into()).for_each(|n| drop(bench.spi(n, &[SXOSCON])));
        bench.wait(1000);
        for n in 0..count {
            bench.spi(n.into(), &[SRXON, RAM | 0x68, 0x80, 0x22, 0, n, 0]);
        }
        bench.wait(320);
        bench
    }

    fn spi(&mut self, radio: usize, bytes: &[u8]) -> Vec<u8> {
        let radio = &mut self.radios[radio];
        radio.control(Controls { selected: true, ..ON });
        let answer = bytes.iter().map(|&byte| radio.exchange(byte)).collect();
        radio.control(ON);
        answer
    }

    fn set(&mut self, radio: usize, register: u8, value: u16) {
        self.spi(radio, &[&[register], &value.to_be_bytes()[..]].concat());
    }

    fn send(&mut self, radio: usize, frame: &[u8]) {
        self.spi(radio, &[&[TXFIFO], frame].concat());
        self.spi(radio, &[STXON]);
    }

    fn wait(&mut self, microseconds: u64) {
        let end_ns = self.now_ns + microseconds * 1000;
        while self.now_ns < end_ns {
            for from in 0..self.radios.len() {
                while let Some(sent) = self.radios[from].take_sent() {
                    self.air.carry(from, &sent, |to, signal| self.radios[to].hear(&signal));
                }
            }
            self.now_ns = end_ns.min(self.now_ns + 125_000);
            self.radios.iter_mut().for_each(|radio| radio.advance(self.now_ns));
        }
    }

    /// The microseconds, of the next 2,000, at which a pin changes.
    fn edges(&mut self, radio: usize, pin: fn(Pins) -> bool) -> Vec<u64> {
        let changes = |_: &u64| {
            let before = pin(self.radios[radio].pins());
            self.wait(1);
            pin(self.radios[radio].pins()) != before
        };
        (1..=2000).filter(changes).collect()
    }

    /// Empties the RXFIFO. Gives the frames that passed the CRC, and the number of the others.
    fn frames(&mut self, radio: usize) -> (Vec<Vec<u8>>, usize) {
        let (mut good, mut bad) = (Vec::new(), 0);
        while self.radios[radio].pins().fifo {
            let length = self.spi(radio, &[RXFIFO | READ, 0])[1];
            let mut frame = self.spi(radio, &vec![RXFIFO | READ; usize::from(length & 0x7F) + 1]);
            frame[0] = length;
            if frame.last().unwrap() & 0x80 == 0 {
                bad += 1;
            } else {
                good.push(frame);
            }
        }
        (good, bad)
    }

    /// Sends a frame from radio 0, and counts the good ones that radio 1 then has.
    fn delivered(&mut self, frame: &[u8]) -> usize {
        self.send(0, frame);
        self.wait(25_000);
        self.frames(1).0.len()
    }
}

#[test]
fn the_checksum_is_the_standards() {
    assert_eq!(frame::checksum(b"123456789"), 0x2189);
}

#[test]
fn a_frame_arrives_with_its_strength_less_the_senders_attenuation() {
    let mut bench = Bench::linked(2, &[link(0, 1, -70)]);
    for (level, dbm, correlation) in [(31, -70, 110), (11, -80, 110), (3, -95, 50)] {
        bench.set(0, TXCTRL, 0xA0E0 | level);
        bench.send(0, &data(1, 7));
        bench.wait(2000);
        let footer = vec![(dbm + 45_i8).cast_unsigned(), 0x80 | correlation];
        assert_eq!(bench.frames(1), (vec![[data(1, 7), footer].concat()], 0));
    }
    bench.set(0, TXCTRL, 0xA0E2);
    assert_eq!(bench.delivered(&data(1, 7)), 0, "below the sensitivity");
}

#[test]
fn the_pins_follow_a_frame_to_the_microsecond() {
    let edges = |radio, to, pin| {
        let mut bench = Bench::with(2, Quality::default());
        bench.send(0, &data(to, 0));
        bench.edges(radio, pin)
    };
    // 192 us of turnaround, five bytes to the delimiter, and fifteen more.
    assert_eq!(edges(0, 1, |pins| pins.sfd), [352, 832]);
    assert_eq!(edges(1, 1, |pins| pins.sfd), [352, 832]);
    assert_eq!(edges(1, 1, |pins| pins.cca), [192, 832]);
    assert_eq!(edges(1, 1, |pins| pins.fifo), [384]);
    assert_eq!(edges(1, 1, |pins| pins.fifop), [832]);
    assert_eq!(edges(0, 1, |pins| pins.cca), [832 + 320]);
    // The destination ends with the eighth byte.
    assert_eq!(edges(1, 5, |pins| pins.sfd), [352, 608]);
    assert_eq!(edges(1, 5, |pins| pins.fifo), [384, 608]);
}

#[test]
fn fifop_heeds_its_threshold_and_its_polarity_and_waits_for_the_address() {
    let mut bench = Bench::with(2, Quality::default());
    bench.set(1, IOCFG0, 1 << 9 | 2);
    assert!(bench.radios[1].pins().fifop);
    bench.send(0, &data(1, 0));
    assert_eq!(bench.edges(1, |pins| pins.fifop), [608]);
}

#[test]
fn nothing_works_before_the_oscillator_which_a_pin_can_show() {
    let mut bench = Bench::with(1, Quality::default());
    bench.radios[0].control(Controls::default());
    bench.set(0, IOCFG1, 24);
    assert_eq!(bench.spi(0, &[SXOSCON, STXON, 0]), [0, 0, 0]);
    assert_eq!(bench.edges(0, |pins| pins.cca), [1000]);
    assert_eq!(bench.spi(0, &[READ | 0x1E, 0, 0]), [0x40, 0x23, 0x3D]);
}

#[test]
fn only_frames_for_its_address_pan_and_channel_get_in() {
    let mut bench = Bench::with(2, Quality::default());
    let mut other_pan = data(1, 0);
    other_pan[4] = 0x23;
    let long = |last| vec![15, 0x41, 0x0C, 0, 0x22, 0, 1, 2, 3, 4, 5, 6, 7, last];
    bench.spi(1, &[RAM | 0x60, 0x80, 1, 2, 3, 4, 5, 6, 7, 8]);
    let frames = [data(1, 0), data(0xFFFF, 0), long(8), data(2, 0), other_pan, long(9)];
    assert_eq!(frames.each_ref().map(|frame| bench.delivered(frame)), [1, 1, 1, 0, 0, 0]);
    bench.set(1, MDMCTRL0, PROMISCUOUS);
    assert_eq!(frames.each_ref().map(|frame| bench.delivered(frame)), [1; 6]);
    bench.set(1, FSCTRL, 0x416A);
    assert_eq!(bench.delivered(&frames[0]), 0);
}

#[test]
fn an_acknowledgement_comes_by_itself_or_by_a_strobe() {
    let mut bench = Bench::with(2, Quality::default());
    bench.send(0, &data(1, 41));
    bench.wait(2000);
    assert!(!bench.radios[0].pins().fifo);
    bench.spi(1, &[SACKPEND]);
    bench.wait(1000);
    assert_eq!(bench.frames(0).0[0][..4], [5, 0x12, 0, 41]);

    bench.set(1, MDMCTRL0, AUTOACK);
    bench.spi(1, &[SACK]);
    bench.send(0, &data(1, 42));
    assert_eq!(bench.edges(0, |pins| pins.sfd), [352, 832, 832 + 352, 832 + 544]);
    assert_eq!(bench.frames(0).0[0][..4], [5, 0x02, 0, 42]);
}

#[test]
fn a_damaged_frame_fails_its_crc_and_is_not_acknowledged() {
    let mut bench = Bench::with(2, Quality { corruption: 1.0, ..Quality::default() });
    bench.set(1, MDMCTRL0, AUTOACK);
    let mut bad = 0;
    for sequence in 0..50 {
        bench.send(0, &data(1, sequence));
        assert_eq!(bench.edges(0, |pins| pins.sfd).len(), 2);
        let (good, count) = bench.frames(1);
        assert!(good.is_empty());
        bad += count;
    }
    assert!(bad > 20, "{bad}");
}

#[test]
fn a_busy_channel_shows_in_the_rssi_and_holds_back_a_frame() {
    let mut bench = Bench::linked(3, &[link(0, 1, -70), link(0, 2, -85)]);
    bench.send(0, &data(9, 0));
    bench.wait(250);
    assert_eq!(bench.spi(1, &[READ | RSSI, 0, 0])[2].cast_signed(), -25);
    let is_sending = [1, 2].map(|radio| bench.spi(radio, &[STXONCCA, 0])[1] & 0x08 != 0);
    assert_eq!(is_sending, [false, true]);
}

#[test]
fn cca_heeds_its_mode_its_threshold_and_its_hysteresis() {
    let edges = |register, value, dbm| {
        let mut bench = Bench::linked(2, &[link(0, 1, dbm)]);
        bench.set(1, register, value);
        bench.send(0, &data(1, 0));
        bench.edges(1, |pins| pins.cca)
    };
    // Energy alone, frames alone, and a threshold of -90 dBm in place of -77.
    assert_eq!(edges(MDMCTRL0, 0x0A62, -77), [192, 832]);
    assert_eq!(edges(MDMCTRL0, 0x0A62, -78), []);
    assert_eq!(edges(MDMCTRL0, 0x0AA2, -60), [352, 832]);
    assert_eq!(edges(RSSI, 0xD300, -85), [192, 832]);

    let clear_at = |second_dbm| {
        let mut bench = Bench::linked(3, &[link(0, 1, -60), link(2, 1, second_dbm)]);
        bench.send(0, &data(1, 0));
        bench.wait(300);
        bench.send(2, &data(1, 1));
        bench.edges(1, |pins| pins.cca)
    };
    assert_eq!([clear_at(-79), clear_at(-80)], [[832], [832 - 300]]);
}

#[test]
fn the_turnaround_and_the_preamble_can_be_changed() {
    let mut bench = Bench::with(2, Quality::default());
    bench.set(0, TXCTRL, 0x80FF);
    bench.set(0, MDMCTRL0, 0x0AE5);
    bench.send(0, &data(1, 0));
    assert_eq!(bench.edges(1, |pins| pins.sfd), [128 + 8 * 32, 128 + 23 * 32]);
}

#[test]
fn of_two_frames_that_overlap_only_a_stronger_one_survives() {
    let outcome = |second_dbm, after_us| {
        let mut bench = Bench::linked(3, &[link(0, 1, -60), link(2, 1, second_dbm)]);
        bench.send(0, &data(1, 10));
        bench.wait(after_us);
        bench.send(2, &data(1, 20));
        bench.wait(6000);
        Vec::from_iter(bench.frames(1).0.iter().map(|frame| frame[3]))
    };
    assert_eq!(outcome(-60, 0), []);
    assert_eq!(outcome(-62, 500), []);
    assert_eq!(outcome(-63, 500), [10]);
    assert_eq!(outcome(-50, 50), [20]);
    assert_eq!(outcome(-60, 640), [10, 20]);
}

#[test]
fn a_full_rxfifo_says_so_and_takes_nothing_until_it_is_flushed() {
    let mut bench = Bench::with(2, Quality::default());
    for sequence in 0..9 {
        bench.send(0, &data(1, sequence));
        bench.wait(2000);
        let pins = bench.radios[1].pins();
        assert_eq!((pins.fifo, pins.fifop), (sequence < 8, true));
    }
    bench.spi(1, &[SFLUSHRX]);
    assert_eq!(bench.delivered(&data(1, 0)), 1);
}

#[test]
fn a_frame_can_be_changed_on_its_way_and_sent_again() {
    let mut bench = Bench::with(2, Quality::default());
    bench.send(0, &data(1, 0));
    bench.wait(400);
    bench.spi(0, &[RAM | 12, 0, 99]);
    bench.wait(1000);
    bench.spi(0, &[STXONCCA]);
    bench.wait(1000);
    assert_eq!(Vec::from_iter(bench.frames(1).0.iter().map(|frame| frame[12])), [99, 99]);
}

#[test]
fn a_frame_that_runs_out_or_is_broken_off_arrives_damaged() {
    let mut bench = Bench::with(2, Quality::default());
    assert_eq!(bench.delivered(&data(1, 0)[..10]), 0);
    assert_eq!(bench.spi(0, &[SFLUSHTX, 0]), [0x66, 0x46]);
    bench.send(0, &data(1, 0));
    bench.wait(600);
    bench.spi(0, &[SRFOFF]);
    bench.wait(1000);
    assert_eq!(bench.frames(1), (vec![], 1));
    assert_eq!(bench.spi(1, &[SACK, 0])[1] & 0x08, 0, "not even a strobe acknowledges it");
}

#[test]
fn a_strobe_to_listen_does_not_break_off_a_frame() {
    let mut bench = Bench::with(2, Quality::default());
    bench.send(0, &data(1, 7));
    bench.wait(500);
    bench.spi(0, &[SRXON]);
    bench.wait(2000);
    assert_eq!(bench.frames(1).0.len(), 1);
}

#[test]
fn links_lose_repeat_and_delay_frames() {
    let total = |quality| {
        let mut bench = Bench::with(2, quality);
        (0..500).map(|_| bench.delivered(&data(1, 0))).sum::<usize>()
    };
    assert!((370..430).contains(&total(Quality { loss: 0.2, ..Quality::default() })));
    assert!((570..630).contains(&total(Quality { duplication: 0.2, ..Quality::default() })));
    let mut bench = Bench::with(2, Quality { delay_ns: 700_000, ..Quality::default() });
    bench.send(0, &data(1, 0));
    assert_eq!(bench.edges(1, |pins| pins.sfd), [1052, 1532]);
}

#[test]
fn no_bytes_on_the_spi_make_it_panic_or_hang() {
    let (mut bench, mut random) = (Bench::with(3, Quality::default()), Rng::with_seed(3));
    for _ in 0..30_000 {
        let likely = [SXOSCON, SRXON, STXON, SACK, SFLUSHTX, TXFIFO, RXFIFO | READ, random.u8(..)];
        let mut bytes = vec![random.choice(likely).unwrap()];
        let length = if bytes[0] < 0x10 { 0 } else { random.usize(..20) };
        bytes.extend((0..length).map(|_| random.u8(..) >> random.u8(..8)));
        bench.spi(random.usize(..3), &bytes);
        bench.wait(random.u64(..400));
    }
}
