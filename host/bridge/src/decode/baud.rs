//! Guesses a mote's baud rate from the garbage that a port at another rate makes of its bytes.
//!
//! For each usual rate, a model of the receiver hears typical traffic. The rate wins whose garbage
//! is most like the real one.

use super::catalogue::Catalogue;
use motetrace_protocol::frame::{Frame, Pulse, Records};
use motetrace_protocol::{Identity, uart};

/// The commonest come first, and so win a tie.
const USUAL: [u32; 10] =
    [57_600, 115_200, 9600, 19_200, 38_400, 230_400, 4800, 2400, 460_800, 921_600];
/// Fewer bytes say too little.
const ENOUGH: usize = 24;

/// What to tell a user whose port, at `baud`, has given `garbage`.
pub fn advice(garbage: &[u8], baud: u32, catalogue: &Catalogue) -> String {
    if let Some((name, built)) = catalogue.bauds().find(|firmware| firmware.1 != baud) {
        return format!(
            "the port is at {baud} baud, but {name} sends at {built}; pass --baud {built}"
        );
    }
    let ranked = rank(garbage, baud);
    match ranked[..] {
        [best, second, ..] if garbage.len() >= ENOUGH => format!(
            "the port is at {baud} baud, and the mote seems to send at {best}; try --baud {best}, \
             or else {second}"
        ),
        _ => format!("the port is at {baud} baud; check --baud"),
    }
}

fn rank(garbage: &[u8], baud: u32) -> Vec<u32> {
    let traffic = [frames(), text()];
    let score = |rate: u32| {
        let heard = traffic.iter().map(|bursts| {
            let ratio = f64::from(rate) / f64::from(baud);
            likelihood(garbage, bursts.iter().flat_map(|burst| hear(burst, ratio)))
        });
        heard.fold(f64::MIN, f64::max)
    };
    let mut scores: Vec<(u32, f64)> =
        USUAL.into_iter().filter(|&rate| rate != baud).map(|rate| (rate, score(rate))).collect();
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    scores.into_iter().map(|(rate, _)| rate).collect()
}

fn likelihood(garbage: &[u8], model: impl Iterator<Item = u8>) -> f64 {
    let mut counts = [0.0; 256];
    model.for_each(|byte| counts[usize::from(byte)] += 1.0);
    let total = counts.iter().sum::<f64>().max(1.0);
    // Real traffic differs from the model's, so no byte is impossible.
    garbage.iter().map(|&byte| (0.95 * counts[usize::from(byte)] / total + 0.05 / 256.0).ln()).sum()
}

/// What a receiver makes of bytes sent back to back, if one of its bits lasts `ratio` of theirs.
fn hear(bytes: &[u8], ratio: f64) -> Vec<u8> {
    let is_high = |bit: usize| {
        bytes
            .get(bit / 10)
            .is_none_or(|&byte| (0x200 | u16::from(byte) << 1) >> (bit % 10) & 1 == 1)
    };
    let (mut heard, mut edge) = (Vec::new(), 0);
    while edge < bytes.len() * 10 {
        let sample = |index: u8| (edge as f64 + (f64::from(index) + 0.5) * ratio) as usize;
        let is_start = !is_high(edge) && (edge == 0 || is_high(edge - 1)) && !is_high(sample(0));
        if is_start {
            heard
                .push((0..8).fold(0, |byte, bit| byte | u8::from(is_high(sample(bit + 1))) << bit));
        }
        edge = 1 + if is_start { sample(9) } else { edge };
    }
    heard
}

fn arbitrary(seed: u32) -> [u8; 4] {
    seed.to_le_bytes().into_iter().fold(Identity::EMPTY, Identity::with).0.to_le_bytes()
}

fn frames() -> Vec<Vec<u8>> {
    let frames = (0..600).filter_map(|n| {
        let [stamp, low, high, other] = arbitrary(n);
        let (node, boot, wraps, sent) = (u16::from(other % 8), 1 + u16::from(low % 4), n, 3 * n);
        let ticks = u16::from_le_bytes([low, high]);
        let records =
            &[other % 8, low, high, stamp, other % 4, low % 8, other, high][..3 + n as usize % 6];
        uart::encode(&match n % 3 {
            0 => Frame::Pulse(Pulse { node, boot, stamp, ticks, wraps, sent, dropped: 0 }),
            _ => Frame::Records(Records {
                node,
                boot,
                stamp,
                wraps,
                sent,
                dropped: 0,
                age: 3000,
                records,
            }),
        })
        .ok()
    });
    frames.map(|frame| frame.to_vec()).collect()
}

fn text() -> Vec<Vec<u8>> {
    const LETTERS: &[u8] = b"eeeetttaaooiinnssrrhldcumfpgwybvk      :=,.0011223456789TSR";
    let letter = |seed| LETTERS[usize::from(arbitrary(seed)[0]) % LETTERS.len()];
    (0..500).map(|line| (0..20).map(|n| letter(line * 20 + n)).chain(*b"\r\n").collect()).collect()
}
