//! Deadlines, and the times in downloads.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use jiff::Zoned;
use jiff::tz::{Offset, TimeZone};
use regex_lite::Regex;

use super::systems::pattern;

const SPELLING: &str = "%Y-%m-%d %H:%M:%S %:z";

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^ (\d{4}) -? (\d\d) -? (\d\d) (?: [\ T-]? (\d\d) [:-]? (\d\d) (?: [:-]? (\d\d) (?:\.\d+)? )? )?
          \ * (?: (Z|UTC) | ([+-]\d\d) :? (\d\d)? )? $",
    )
});

/// The last second of the day, minute or second that `text` gives. It is in `zone` unless it has an offset.
pub fn parse(text: &str, zone: &TimeZone) -> Option<Zoned> {
    let found = TIME.captures(text.trim())?;
    let part = |index, absent| found.get(index).map_or(absent, |it| it.as_str());
    let date = [1, 2, 3].map(|index| part(index, "")).join("-");
    let time = format!(
        "{date}T{}:{}:{}",
        part(4, "23"),
        part(5, "59"),
        part(6, "59")
    );
    let zone = match (found.get(7), found.get(8)) {
        (Some(_), _) => TimeZone::UTC,
        (_, Some(hours)) => {
            let [hours, minutes] = [hours.as_str(), part(9, "0")];
            let seconds =
                hours[1..].parse::<i32>().ok()? * 3600 + minutes.parse::<i32>().ok()? * 60;
            let sign = if hours.starts_with('-') { -1 } else { 1 };
            TimeZone::fixed(Offset::from_seconds(sign * seconds).ok()?)
        }
        _ => zone.clone(),
    };
    time.parse::<jiff::civil::DateTime>()
        .ok()?
        .to_zoned(zone)
        .ok()
}

/// Reads `--due`, and spells it with its offset, so that it means the same on any machine.
pub fn due(text: &str) -> Result<String> {
    let time = parse(text, &TimeZone::system()).context(
        "write it as 2027-03-01 or '2027-03-01 23:59' in local time, or as '2027-03-01 23:59 -08:00'",
    )?;
    Ok(time.strftime(SPELLING).to_string())
}

/// A saved deadline, for people to read.
pub fn spelt(due: &str) -> Option<String> {
    Some(parse(due, &TimeZone::UTC)?.strftime(SPELLING).to_string())
}

/// A time with no offset, as Blackboard gives, is in the deadline's zone.
pub fn is_after(time: &str, due: &str) -> bool {
    // The first release saved a deadline with no offset, and compared it with times in UTC.
    let due = parse(due, &TimeZone::UTC);
    due.is_some_and(|due| parse(time, due.time_zone()).is_some_and(|time| time > due))
}
