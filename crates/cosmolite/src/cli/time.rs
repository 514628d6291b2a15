//! Durations and dates as people type and read them.

use chrono::{DateTime, NaiveDate, NaiveTime, SecondsFormat};
pub(super) use cosmolite_model::format_duration;

const UNITS: [(char, u32); 5] =
    [('w', 7 * 86_400), ('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

/// Seconds, from text such as `45`, `90d` or `1h30m`.
pub(super) fn parse_duration(text: &str) -> Result<u32, &'static str> {
    const FORM: &str = "expected seconds, or whole numbers with the units s, m, h, d or w, such as \
                        90d or 1h30m";
    let part_seconds = |part: &str| {
        let with_unit = |&(unit, seconds)| Some((part.strip_suffix(unit)?, seconds));
        let (count, unit) = UNITS.iter().find_map(with_unit).unwrap_or((part, 1));
        // `1h30` could mean minutes or seconds.
        let is_clear = count.len() < part.len() || part == text;
        count
            .parse::<u64>()
            .ok()
            .filter(|_| is_clear)
            .map(|count| u128::from(count) * u128::from(unit))
    };
    let parts = text.split_inclusive(char::is_alphabetic).map(part_seconds);
    let seconds = parts.sum::<Option<u128>>().filter(|_| !text.is_empty()).ok_or(FORM)?;
    seconds.try_into().map_err(|_| "that is more than the clock's range of 136 years")
}

/// Unix seconds, from those, from a day (its start in UTC) or from an RFC 3339 time.
pub(super) fn parse_date(text: &str) -> Result<u32, &'static str> {
    let day =
        || Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN).and_utc().timestamp());
    let time = || Some(DateTime::parse_from_rfc3339(text).ok()?.timestamp());
    let seconds = text.parse().ok().or_else(day).or_else(time);
    let seconds = seconds.ok_or("expected 2030-01-01, 2030-01-01T12:00:00Z or Unix seconds")?;
    seconds.try_into().map_err(|_| "the clock runs from 1970 to February 2106")
}

pub(super) fn format_date(unix_seconds: u32) -> String {
    let time = DateTime::from_timestamp(unix_seconds.into(), 0).unwrap_or_default();
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations() {
        for (text, seconds) in [("0s", 0), ("45s", 45), ("1h30m", 5400), ("90d", 7_776_000)] {
            assert_eq!(parse_duration(text), Ok(seconds));
            assert_eq!(format_duration(seconds), text);
        }
        assert_eq!(["45", "2w"].map(parse_duration), [Ok(45), Ok(1_209_600)]);
        for text in ["", "d", "-1", "1.5h", "1h30", "5ms", "1y", "1é", "99999d", "4294967296"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn dates() {
        for text in ["1893456000", "2030-01-01", "2030-01-01T02:00:00+02:00"] {
            assert_eq!(parse_date(text).map(format_date).unwrap(), "2030-01-01T00:00:00Z");
        }
        for text in ["tomorrow", "1969-12-31", "2107-01-01"] {
            assert!(parse_date(text).is_err(), "{text}");
        }
    }
}
