//! Changes whole words and numbers, since few changes of a byte get past a parser.

use fastrand::Rng;
use std::ops::Range;

const NUMBERS: &str = "0 1 -1 255 256 65535 65536 2147483647 4294967295 4294967296 0.000000001 \
    9223372036 18446744073 9223372036854775807 -9223372036854775808 18446744073709551615 1e308";
const INTEGERS: [u64; 6] = [0, u64::MAX, i64::MAX as u64, 1 << 63, i32::MAX as u64, 1 << 31];
const VARINTS: [&[u8]; 3] = [
    b"\xFF\xFF\xFF\xFF\x0F",
    b"\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01",
    b"\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01",
];

/// The rounds of a seeded test: one, or as many as `MOTETRACE_ROUNDS` says.
pub fn rounds() -> Range<u64> {
    0..std::env::var("MOTETRACE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

/// Some run of bytes of one class, or else an empty place.
fn run_of(bytes: &[u8], random: &mut Rng, class: fn(&u8) -> bool) -> Range<usize> {
    let from = random.usize(..=bytes.len());
    let within = bytes[from..].iter().position(class).map_or(from, |length| from + length);
    let before = bytes[..within].iter().rev().take_while(|byte| class(byte)).count();
    within - before..within + bytes[within..].iter().take_while(|byte| class(byte)).count()
}

/// The same seed gives the same mutant.
pub fn mutate(bytes: &[u8], seed: u64) -> Vec<u8> {
    let (mut bytes, random) = (bytes.to_vec(), &mut Rng::with_seed(seed));
    let classes: [fn(&u8) -> bool; 3] = [
        |byte| byte.is_ascii_alphanumeric() || *byte == b'_',
        u8::is_ascii_punctuation,
        |byte| *byte != b'\n',
    ];
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..=bytes.len());
        let ahead = |length: usize| at..bytes.len().min(at + length);
        let (place, new): (_, Vec<u8>) = match random.u8(..9) {
            0..3 => {
                let class = classes[random.usize(..classes.len())];
                let [place, other] = [(); 2].map(|()| run_of(&bytes, random, class));
                (place, bytes[other].into())
            }
            3..6 => {
                let numbers = Vec::from_iter(NUMBERS.split(' '));
                let number = numbers[random.usize(..numbers.len())];
                (run_of(&bytes, random, u8::is_ascii_digit), number.into())
            }
            6 => {
                let place = ahead(1 << random.u8(..4));
                let integer = INTEGERS[random.usize(..INTEGERS.len())].to_le_bytes();
                (place.clone(), integer[..place.len()].into())
            }
            7 => (ahead(random.usize(1..6)), VARINTS[random.usize(..VARINTS.len())].into()),
            _ => {
                let place = ahead(random.usize(1..20));
                (place.clone(), bytes[place].repeat([0, 0, 2, 300][random.usize(..4)]))
            }
        };
        bytes.splice(place, new);
    }
    bytes
}
