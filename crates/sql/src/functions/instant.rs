//! A moment in UTC as the date functions see it, and the parts that it is measured in.

use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveDateTime, TimeDelta, Timelike};
use cosmolite_model::Value;

use super::CallContext;

const NANOS_PER_TICK: u32 = 100;
const NANOS_PER_SECOND: i128 = 1_000_000_000;
const TICKS_PER_SECOND: u32 = 10_000_000;
const TICKS_PER_MILLI: i64 = 10_000;
pub(super) const FRACTION_DIGITS: usize = 7;

#[derive(Clone, Copy)]
pub(super) enum Part {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
    Microsecond,
    Nanosecond,
}

const PART_NAMES: [(Part, &[&str]); 9] = [
    (Part::Year, &["year", "yyyy", "yy"]),
    (Part::Month, &["month", "mm", "m"]),
    (Part::Day, &["day", "dd", "d"]),
    (Part::Hour, &["hour", "hh"]),
    (Part::Minute, &["minute", "mi", "n"]),
    (Part::Second, &["second", "ss", "s"]),
    (Part::Millisecond, &["millisecond", "ms"]),
    (Part::Microsecond, &["microsecond", "mcs"]),
    (Part::Nanosecond, &["nanosecond", "ns"]),
];

impl Part {
    pub(super) fn read(value: &Value) -> Option<Self> {
        let given = value.as_str()?;
        PART_NAMES.iter().find_map(|(part, names)| {
            names.iter().any(|name| name.eq_ignore_ascii_case(given)).then_some(*part)
        })
    }

    /// The part's length, unless that depends on the date.
    pub(super) fn nanos(self) -> Option<i128> {
        match self {
            Self::Year | Self::Month => None,
            Self::Day => Some(86_400 * NANOS_PER_SECOND),
            Self::Hour => Some(3600 * NANOS_PER_SECOND),
            Self::Minute => Some(60 * NANOS_PER_SECOND),
            Self::Second => Some(NANOS_PER_SECOND),
            Self::Millisecond => Some(1_000_000),
            Self::Microsecond => Some(1000),
            Self::Nanosecond => Some(1),
        }
    }

    /// The length of a part that has none in nanoseconds.
    fn months(self) -> i64 {
        if matches!(self, Self::Year) { 12 } else { 1 }
    }
}

/// A whole number of ticks (100 ns), in the years 1 to 9999.
#[derive(Clone, Copy)]
pub(super) struct Instant(NaiveDateTime);

impl Instant {
    fn new(moment: NaiveDateTime) -> Option<Self> {
        (1..=9999).contains(&moment.year()).then_some(Self(moment))
    }

    pub(super) fn now(context: &CallContext) -> Option<Self> {
        Self::new(DateTime::from_timestamp_micros(context.now_micros)?.naive_utc())
    }

    /// Reads `YYYY-MM-DD[(T| )hh:mm:ss[.fffffff]][Z]`. A time may end in an offset in place of `Z`.
    pub(super) fn read(value: &Value) -> Option<Self> {
        let text = value.as_str()?;
        let (text, ahead_of_utc) = split_offset(text)?;
        let (date, time) = text.split_once(['T', ' ']).unwrap_or((text, "00:00:00"));
        let (time, fraction) = time.split_once('.').unwrap_or((time, "0"));
        let [year, month, day] = three_numbers(date, '-', 4)?;
        let [hour, minute, second] = three_numbers(time, ':', 2)?;
        let missing_digits = FRACTION_DIGITS.checked_sub(fraction.len())?;
        let ticks = digits(fraction, fraction.len())? * 10u32.pow(missing_digits as u32);
        let local = Self::from_fields([year, month, day, hour, minute, second, ticks])?;
        Self::new(local.0.checked_sub_signed(ahead_of_utc)?)
    }

    pub(super) fn from_fields(fields: [u32; 7]) -> Option<Self> {
        let [year, month, day, hour, minute, second, ticks] = fields;
        let nanos = (ticks < TICKS_PER_SECOND).then(|| ticks * NANOS_PER_TICK)?;
        let date = NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day)?;
        Self::new(date.and_hms_nano_opt(hour, minute, second, nanos)?)
    }

    /// Rounds down to a tick. This and the other counts start at 1970.
    pub(super) fn from_nanos(nanos: i128) -> Option<Self> {
        let seconds = nanos.div_euclid(NANOS_PER_SECOND).try_into().ok()?;
        let fraction = nanos.rem_euclid(NANOS_PER_SECOND) as u32;
        let moment = DateTime::from_timestamp(seconds, fraction - fraction % NANOS_PER_TICK)?;
        Self::new(moment.naive_utc())
    }

    pub(super) fn from_ticks(ticks: i64) -> Option<Self> {
        Self::from_nanos(i128::from(ticks) * i128::from(NANOS_PER_TICK))
    }

    pub(super) fn from_timestamp(millis: i64) -> Option<Self> {
        Self::from_ticks(millis.checked_mul(TICKS_PER_MILLI)?)
    }

    pub(super) fn nanos(self) -> i128 {
        i128::from(self.ticks()) * i128::from(NANOS_PER_TICK)
    }

    pub(super) fn ticks(self) -> i64 {
        self.0.and_utc().timestamp() * i64::from(TICKS_PER_SECOND) + i64::from(self.fraction())
    }

    pub(super) fn timestamp(self) -> i64 {
        self.0.and_utc().timestamp_millis()
    }

    /// The ticks since the second began.
    pub(super) fn fraction(self) -> u32 {
        self.0.nanosecond() / NANOS_PER_TICK
    }

    pub(super) fn field(self, part: Part) -> i64 {
        match part {
            Part::Year => self.0.year().into(),
            Part::Month => self.0.month().into(),
            Part::Day => self.0.day().into(),
            Part::Hour => self.0.hour().into(),
            Part::Minute => self.0.minute().into(),
            Part::Second => self.0.second().into(),
            Part::Millisecond => (self.0.nanosecond() / 1_000_000).into(),
            Part::Microsecond => (self.0.nanosecond() / 1000).into(),
            Part::Nanosecond => self.0.nanosecond().into(),
        }
    }

    /// Numbers the year, month, day and so on that this falls in, consecutively.
    pub(super) fn ordinal(self, part: Part) -> i128 {
        match part.nanos() {
            Some(length) => self.nanos().div_euclid(length),
            None => {
                ((self.field(Part::Year) * 12 + i64::from(self.0.month0())) / part.months()).into()
            }
        }
    }

    /// A day that the new month lacks becomes its last.
    pub(super) fn plus(self, count: i64, part: Part) -> Option<Self> {
        if let Some(length) = part.nanos() {
            return Self::from_nanos(self.nanos() + i128::from(count) * length);
        }
        let months = Months::new(count.checked_mul(part.months())?.unsigned_abs().try_into().ok()?);
        match count {
            ..0 => Self::new(self.0.checked_sub_months(months)?),
            _ => Self::new(self.0.checked_add_months(months)?),
        }
    }
}

impl From<Instant> for Value {
    fn from(instant: Instant) -> Self {
        let (date, time) = (instant.0.date(), instant.0.time());
        let (hour, minute, second) = (time.hour(), time.minute(), time.second());
        format!("{date}T{hour:02}:{minute:02}:{second:02}.{:07}Z", instant.fraction()).into()
    }
}

/// Takes a final `Z`, `+hh`, `+hhmm` or `+hh:mm` off a date.
fn split_offset(text: &str) -> Option<(&str, TimeDelta)> {
    let sign_at = text.rfind(['+', '-']).filter(|&at| text[..at].contains(['T', ' ']));
    let Some((local, offset)) = sign_at.map(|at| text.split_at(at)) else {
        return Some((text.strip_suffix('Z').unwrap_or(text), TimeDelta::zero()));
    };
    let (hours, minutes) = offset[1..].split_at_checked(2)?;
    let minutes = match minutes {
        "" => 0,
        _ => digits(minutes.strip_prefix(':').unwrap_or(minutes), 2).filter(|it| *it < 60)?,
    };
    let size = TimeDelta::minutes((digits(hours, 2).filter(|it| *it < 24)? * 60 + minutes).into());
    Some((local, if offset.starts_with('-') { -size } else { size }))
}

/// Reads a number of `first_width` digits, and two of two digits.
fn three_numbers(text: &str, separator: char, first_width: usize) -> Option<[u32; 3]> {
    let (first, rest) = text.split_once(separator)?;
    let (second, third) = rest.split_once(separator)?;
    Some([digits(first, first_width)?, digits(second, 2)?, digits(third, 2)?])
}

fn digits(text: &str, width: usize) -> Option<u32> {
    let is_number = text.len() == width && text.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().ok())?
}
