//! The times that people type.

use motetrace_bridge::Moment;
use motetrace_formats::dates::utc_ns;
use std::str::FromStr;
use std::time::Duration;

const SPELLINGS: &str = "write UTC, as in 2026-12-25T14:05:00Z; the time since the run's start, as \
                         in 90s or 2d4h; or that before its end, as in -10m";
/// No run lasts 31 years, so a number of seconds from here on is a Unix time.
const LONGEST_RUN: Duration = Duration::from_secs(1_000_000_000);

/// An end of a window, as it was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// At this moment.
    At(Moment),
    /// This long before the run's end.
    BeforeEnd(Duration),
}

impl FromStr for Bound {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let nanos = |time: Duration| u64::try_from(time.as_nanos()).ok();
        let bound = if let Some(rest) = text.strip_prefix('-').or(text.strip_suffix("ago")) {
            length(rest).map(Self::BeforeEnd)
        } else if let Some(rest) = text.strip_prefix('@') {
            length(rest).and_then(nanos).map(|ns| Self::At(Moment::Utc(ns)))
        } else if let Some(time) = length(text.strip_prefix('+').unwrap_or(text)) {
            let moment = if time < LONGEST_RUN { Moment::Offset } else { Moment::Utc };
            nanos(time).map(moment).map(Self::At)
        } else {
            utc_ns(text).map(|ns| Self::At(Moment::Utc(ns)))
        };
        bound.ok_or_else(|| match text.contains(':') && !text.contains(['-', '/']) {
            true => format!("that could be a time of any day, or a length; {SPELLINGS}"),
            false => SPELLINGS.into(),
        })
    }
}

/// A bare number counts seconds, as the listing does.
fn length(text: &str) -> Option<Duration> {
    let text = text.trim();
    let is_bare = text.chars().all(|c| c.is_ascii_digit() || c == '.');
    humantime::parse_duration(&format!("{text}{}", if is_bare { "s" } else { "" })).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn all_mean(spellings: &str, bound: Bound) {
        spellings.split('|').for_each(|text| assert_eq!(text.parse(), Ok(bound), "{text}"));
    }

    #[test]
    fn the_usual_spellings_are_understood() {
        let utc = |ms: u64| Bound::At(Moment::Utc(ms * 1_000_000));
        all_mean(
            "2026-12-25T14:05:00Z|2026-12-25 14:05|2026-12-25t14:05z| 2026-12-25 14:05:00 UTC |\
             20261225T140500Z|2026-12-25T15:05:00+01:00|2026-12-25 09:05 -0500|2026/12/25 14:05:00|\
             2026-12-25T16:05+02|2026-12-25_14:05|@1798207500|1798207500",
            utc(1_798_207_500_000),
        );
        all_mean("2026-12-25T14:05:00.25Z|2026-12-25T14:05:00,25+00:00", utc(1_798_207_500_250));
        all_mean("2026-12-25|2026-12-25Z", utc(1_798_156_800_000));
        let offset = |ns| Bound::At(Moment::Offset(ns));
        all_mean("90|90s|+90s|1m30s|1m 30s|1.5min|90000ms|90.0| 90 s", offset(90_000_000_000));
        all_mean("12.004318", offset(12_004_318_000));
        all_mean("0", offset(0));
        all_mean("-10m|-600|10 minutes ago", Bound::BeforeEnd(Duration::from_secs(600)));
    }

    #[test]
    fn what_is_unclear_is_refused() {
        let refused = "|-|14:05|01:30:00|12/11/2026|25-12-26|2026-02-30|1969-01-01|1,5|soon|1e400|\
                       99999999999999999999|2026-12-25 14:05 CET|2026-12-25 2:05 pm|9999-01-01";
        for text in refused.split('|') {
            assert!(text.parse::<Bound>().is_err_and(|e| e.contains("write UTC")), "{text}");
        }
    }
}
