//! Arithmetic that each record goes through. On the baseline of x86-64, `f64`'s own rounding calls a
//! library, and its `min` and `max` spend most of their time on NaN.

use crate::decode::Nanos;

#[inline]
pub fn floor(value: f64) -> Nanos {
    let whole = value as Nanos;
    whole.saturating_sub((value < whole as f64).into())
}

#[inline]
pub fn ceil(value: f64) -> Nanos {
    let whole = value as Nanos;
    whole.saturating_add((value > whole as f64).into())
}

/// `b` if either is NaN.
#[inline]
pub fn min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// `b` if either is NaN.
#[inline]
pub fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_is_the_standard_librarys() {
        let values = [0.0, 0.5, 1.0, 7.25, 1e15 + 0.5, 1e18, 1e30, f64::INFINITY, f64::NAN];
        for value in values.into_iter().flat_map(|value| [value, -value]) {
            let expected = (value.floor() as Nanos, value.ceil() as Nanos);
            assert_eq!((floor(value), ceil(value)), expected, "{value}");
        }
    }
}
