//! Dates as people write them.

use chrono::{DateTime, NaiveDate, NaiveDateTime};

const DATES: [&str; 3] = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d"];
const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%H%M%S%.f", "%H%M"];

/// The Unix time of a date whose year comes first. Without a zone it is in UTC.
pub fn utc_ns(text: &str) -> Option<u64> {
    // `date --iso-8601=ns` writes a comma.
    let text = text.to_ascii_uppercase().replace(',', ".");
    let text = ["UTC", "GMT", "Z"].iter().find_map(|zone| text.strip_suffix(zone)).unwrap_or(&text);
    let (date, time) = text.trim().split_once(['T', ' ', '_']).unwrap_or((text.trim(), "00:00"));
    // Such as 25-12-26 could be in any order.
    let has_year = date.bytes().take_while(u8::is_ascii_digit).count() >= 4;
    let date = DATES.iter().find_map(|form| NaiveDate::parse_from_str(date, form).ok());
    let text = format!("{} {}", date.filter(|_| has_year)?, time.trim());
    let time = TIMES.iter().find_map(|form| {
        let zoned = DateTime::parse_from_str(&text, &format!("%F {form} %#z"));
        let plain = || NaiveDateTime::parse_from_str(&text, &format!("%F {form}")).ok();
        zoned.map(|time| time.naive_utc()).ok().or_else(plain)
    })?;
    time.and_utc().timestamp_nanos_opt()?.try_into().ok()
}
