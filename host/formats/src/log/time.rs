//! Turns the decimal times of a log into nanoseconds, with no float between.

use motetrace_events::Unit;
use std::time::Duration;

pub const SECOND: u64 = 1_000_000_000;
/// No run lasts 31 years, so a later time than this is a Unix time.
pub const UNIX_FROM: u64 = 1_000_000_000 * SECOND;

/// What a number counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Ten to this power of nanoseconds.
    Decimal(u32),
    /// Cycles of a clock with so many hertz.
    Cycles(u32),
}

const POWERS: [u64; 10] =
    [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, SECOND];

impl Scale {
    pub const SECONDS: Self = Self::Decimal(9);

    pub fn unit(self) -> Unit {
        match self {
            Self::Decimal(power) => Unit::Time(Duration::from_nanos(10u64.pow(power))),
            Self::Cycles(hz) => Unit::Cycle { hz },
        }
    }

    /// The usual case of [`Self::ns`]: digits and at most a point, with nothing to round.
    #[inline]
    pub fn plain_ns(self, text: &[u8]) -> Option<u64> {
        let (whole, length) = leading_digits(text, 0);
        let (digits, decimals) = match &text[length..] {
            _ if length == 0 || text.len() > 19 => return None,
            [] => (whole, 0),
            [b'.', fraction @ ..] => {
                Some(leading_digits(fraction, whole)).filter(|all| all.1 == fraction.len())?
            }
            _ => return None,
        };
        match self {
            Self::Decimal(power) => {
                digits.checked_mul(*POWERS.get((power as usize).checked_sub(decimals)?)?)
            }
            Self::Cycles(hz) if decimals == 0 => cycles_to_ns(digits, hz),
            Self::Cycles(_) => None,
        }
    }

    /// To the nearest nanosecond or cycle. It may have an exponent, and a comma for its point.
    pub fn ns(self, text: &[u8]) -> Option<u64> {
        match self {
            Self::Decimal(power) => shifted(text, power),
            Self::Cycles(hz) => cycles_to_ns(shifted(text, 0)?, hz),
        }
    }
}

/// Appends the digits that `text` starts with to `number`, and counts them. Twenty may wrap.
#[inline]
fn leading_digits(text: &[u8], mut number: u64) -> (u64, usize) {
    for (count, byte) in text.iter().enumerate() {
        match byte.wrapping_sub(b'0') {
            digit @ 0..10 => number = number.wrapping_mul(10).wrapping_add(digit.into()),
            _ => return (number, count),
        }
    }
    (number, text.len())
}

/// A number that is only digits.
#[inline]
pub fn whole(text: &[u8]) -> Option<u64> {
    let (number, length) = leading_digits(text, 0);
    (length == text.len() && (1..20).contains(&length)).then_some(number)
}

/// A decimal number times ten to a power, rounded.
fn shifted(text: &[u8], power: u32) -> Option<u64> {
    let mut parts = text.strip_prefix(b"+").unwrap_or(text).splitn(2, |byte| b"eE".contains(byte));
    let mut halves = parts.next()?.splitn(2, |byte| b".,".contains(byte));
    let (before, after) = (halves.next()?, halves.next().unwrap_or_default());
    let exponent: i8 =
        parts.next().map_or(Some(0), |text| str::from_utf8(text).ok()?.parse().ok())?;
    let digits = before.iter().chain(after);
    if before.len() + after.len() == 0 || !digits.clone().all(u8::is_ascii_digit) {
        return None;
    }
    let kept = before.len() as i64 + i64::from(exponent) + i64::from(power);
    let Ok(kept) = usize::try_from(kept) else { return Some(0) };
    let mut digits = digits.map(|digit| u64::from(digit - b'0')).chain(std::iter::repeat(0));
    let append = |number: u64, digit| number.checked_mul(10)?.checked_add(digit);
    let number = digits.by_ref().take(kept).try_fold(0, append)?;
    number.checked_add((digits.next()? >= 5).into())
}

/// `H:MM:SS`, with any fraction.
pub fn clock_ns(text: &[u8]) -> Option<u64> {
    let mut parts = text.splitn(3, |&byte| byte == b':');
    let (hours, minutes) = (whole(parts.next()?)?, whole(parts.next()?).filter(|&m| m < 60)?);
    let seconds = Scale::SECONDS.ns(parts.next()?).filter(|&ns| ns <= 60 * SECOND)?;
    hours.checked_mul(3600 * SECOND)?.checked_add(minutes * 60 * SECOND + seconds)
}

#[inline]
pub fn cycles_to_ns(cycles: u64, hz: u32) -> Option<u64> {
    let hz = u64::from(hz);
    (cycles / hz).checked_mul(SECOND)?.checked_add((cycles % hz * SECOND + hz / 2) / hz)
}

/// The exact inverse, for a clock of up to 1 GHz.
#[inline]
pub fn ns_to_cycles(ns: u64, hz: u32) -> u64 {
    let hz = u64::from(hz);
    ns / SECOND * hz + (ns % SECOND * hz + SECOND / 2) / SECOND
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_exact_and_round_to_the_nearest_nanosecond() {
        for (text, ns) in [
            ("0.1", 100_000_000),
            ("12", 12 * SECOND),
            ("1798207500.123456789", 1_798_207_500_123_456_789),
            ("0.30000000000000004", 300_000_000),
            ("0.9999999995", SECOND),
            ("1e-05", 10_000),
            ("1,5E+2", 150 * SECOND),
            (".5", SECOND / 2),
            ("4e-30", 0),
        ] {
            assert_eq!(Scale::SECONDS.ns(text.as_bytes()), Some(ns), "{text}");
            assert!(Scale::SECONDS.plain_ns(text.as_bytes()).is_none_or(|plain| plain == ns));
        }
        for text in ["", ".", "-1", "1.2.3", "1e", "1e99", "99999999999", "1 2", "NaN"] {
            let both = [Scale::ns, Scale::plain_ns].map(|ns| ns(Scale::SECONDS, text.as_bytes()));
            assert_eq!(both, [None, None], "{text}");
        }
    }

    #[test]
    fn cycles_come_back_from_nanoseconds() {
        for hz in [1, 32_768, 7_372_800, 16_000_000, 999_999_999, 1_000_000_000] {
            for cycles in (0..5000).map(|n| n * n * 613 + n) {
                assert_eq!(ns_to_cycles(cycles_to_ns(cycles, hz).unwrap(), hz), cycles);
            }
        }
    }
}
