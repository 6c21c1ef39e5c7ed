//! Decoding from a checkpoint on.

use super::air::{decoder, entries};
use super::timeline::{LARGE, SMALL};
use fastrand::Rng;
use motetrace_bridge::{Decoder, Entry};
use motetrace_lab::Trace;

fn started(preamble: &[Entry]) -> Decoder {
    let mut decoder = decoder();
    preamble.iter().for_each(|entry| _ = decoder.push(entry));
    decoder
}

#[test]
fn all_that_is_later_than_a_checkpoint_comes_as_in_the_whole_run() {
    for field in [&*SMALL, &*LARGE] {
        let (preamble, entries) = (field.preamble(), entries(&field.lossy(3)));
        let (whole, mut first) =
            (Trace::of(started(&preamble), entries.clone()), started(&preamble));
        for (place, entry) in entries.iter().enumerate() {
            first.push(entry);
            if place % 23 == 0 {
                let mut second = started(&preamble);
                second.resume(&first.checkpoint()).unwrap();
                let rest = Trace::of(second, entries[place + 1..].to_vec());
                let [expected, given] = [&whole, &rest]
                    .map(|trace| trace.items.iter().filter(|item| item.time > Some(entry.time)));
                assert!(expected.eq(given), "after {entry:?}");
            }
        }
    }
}

#[test]
fn a_damaged_checkpoint_is_refused_or_survived() {
    let (preamble, entries) = (SMALL.preamble(), entries(&SMALL.lossy(4)));
    let (before, after) = entries.split_at(entries.len() * 2 / 5);
    let mut first = started(&preamble);
    before.iter().for_each(|entry| _ = first.push(entry));
    let (checkpoint, mut random, mut taken) = (first.checkpoint(), Rng::with_seed(0), 0);
    assert!(decoder().resume(&[&[0xFF], &checkpoint[1..]].concat()).is_err());
    for _ in 0..1500 {
        let mut bytes = checkpoint.clone();
        let at = random.usize(..bytes.len());
        match random.u8(..3) {
            0 => bytes[at] = random.u8(..),
            1 => bytes[at] = 0xFF,
            _ => drop(bytes.splice(at..=at, [0xFE, 255, 255, 255, 255, 255, 255, 255, 255, 1])),
        }
        let mut second = started(&preamble);
        if second.resume(&bytes).is_ok() {
            taken += 1;
            Trace::of(second, after[..150].to_vec());
        }
    }
    assert!(taken > 300);
}
