//! Deadlines, and the times in downloads.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use jiff::civil::DateTime;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};
use regex_lite::Regex;

use super::pattern;

/// The date and time, a fraction of a second, and the offset. Each system has its own separators.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(\d{4}(?:-?\d\d){2}(?:[ T-]?\d\d(?:[:-]?\d\d){1,2})?)(?:\.\d+)? *(Z|UTC|[+-]\d\d(?::?\d\d)?)?$",
    )
});

/// The last second of the day, minute or second that `text` gives. It is in `zone` unless it has an offset.
pub fn parse(text: &str, zone: &TimeZone) -> Option<Zoned> {
    let found = TIME.captures(text.trim())?;
    let mut digits = found[1].replace(['-', ':', ' ', 'T'], "");
    digits += &"YYYYMMDD235959"[digits.len()..];
    let zone = match found.get(2).map(|offset| offset.as_str()) {
        None => zone.clone(),
        Some("Z" | "UTC") => TimeZone::UTC,
        Some(offset) => DateTimeParser::new().parse_time_zone(offset).ok()?,
    };
    let time = DateTime::strptime("%Y%m%d%H%M%S", digits).ok()?;
    time.to_zoned(zone).ok()
}

/// Reads `--due`.
pub fn due(text: &str) -> Result<Zoned> {
    parse(text, &TimeZone::system()).context(
        "write it as 2027-03-01 or '2027-03-01 23:59' in local time, or as '2027-03-01 23:59 -08:00'",
    )
}

/// With its offset, so that it means the same on any machine.
pub fn spell(time: &Zoned) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S %:z").to_string()
}

pub fn modified(path: &Path) -> Option<Timestamp> {
    let time = path.symlink_metadata().ok()?.modified().ok()?;
    time.try_into().ok()
}
