//! Times as counts of nanoseconds. Each conversion stops at the end of its range.

use std::time::Duration;

/// It holds 584 years.
#[inline]
pub fn nanos(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

/// For those who subtract times.
#[inline]
pub fn signed_nanos(time: Duration) -> i64 {
    time.as_nanos().try_into().unwrap_or(i64::MAX)
}

/// A time before the run's start becomes its start.
#[inline]
pub fn duration(nanos: i64) -> Duration {
    Duration::from_nanos(nanos.try_into().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_out_of_range_does_not_wrap() {
        assert_eq!((nanos(Duration::MAX), signed_nanos(Duration::MAX)), (u64::MAX, i64::MAX));
        assert_eq!([duration(-1), duration(7)].map(nanos), [0, 7]);
    }
}
