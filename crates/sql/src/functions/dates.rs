//! Dates, which queries hold as ISO 8601 text, ticks or timestamps.

use cosmolite_model::Value;

use super::Group::Date;
use super::instant::{Instant, Part};
use super::{CallContext, Function, date_format};

/// The service bins only from the Windows epoch on.
const BIN_ORIGIN_YEAR_MIN: i64 = 1601;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(Date, "GetCurrentDateTime()", "The time, as text.", |_, context| {
        Ok(Instant::now(context).into())
    })
    .also_named(&["GetCurrentDateTimeStatic"])
    .volatile(),
    Function::new(Date, "GetCurrentTicks()", "The time, in ticks.", |_, context| {
        Ok(Instant::now(context).map(Instant::ticks).into())
    })
    .also_named(&["GetCurrentTicksStatic"])
    .volatile(),
    Function::new(Date, "GetCurrentTimestamp()", "The time, as a timestamp.", |_, context| {
        Ok(Instant::now(context).map(Instant::timestamp).into())
    })
    .also_named(&["GetCurrentTimestampStatic"])
    .volatile(),
    Function::new(
        Date,
        "NOW([part, count])",
        "The time, plus that many parts. One string such as `\"3d\"` may give both.",
        |args, context| Ok(from_now(args, context, 1).into()),
    )
    .volatile(),
    Function::new(
        Date,
        "AGO(part[, count])",
        "The time, less that many parts, given as for `NOW`.",
        |args, context| Ok(from_now(args, context, -1).into()),
    )
    .volatile(),
    Function::new(
        Date,
        "DateTimeAdd(part, count, date)",
        "The date, plus that many parts.",
        |args, _| Ok(add(args).into()),
    ),
    Function::new(
        Date,
        "DateTimeBin(date, part[, size, origin])",
        "Rounds down to a multiple of `size` days or smaller parts since `origin`.",
        |args, _| Ok(bin(args).into()),
    ),
    Function::new(
        Date,
        "DateTimeDiff(part, start, end)",
        "How many boundaries of that part lie between them.",
        |args, _| Ok(difference(args).into()),
    ),
    Function::new(
        Date,
        "DateTimeFormat(date, format)",
        "The date in a .NET custom format, such as `yyyy-MM-dd HH:mm`.",
        |args, _| match args {
            [date, Value::String(format)] => Instant::read(date)
                .map_or(Ok(Value::Undefined), |date| date_format::apply(date, format)),
            _ => Ok(Value::Undefined),
        },
    ),
    Function::new(
        Date,
        "DateTimeFromParts(year, month, day[, hour, minute, second, ticks])",
        "Builds a date.",
        |args, _| Ok(from_parts(args).into()),
    ),
    Function::new(Date, "DateTimePart(part, date)", "That part of the date.", |args, _| {
        Ok(field(args).into())
    }),
    Function::new(Date, "YEAR(date)", "The year.", |args, _| {
        Ok(args.first().and_then(Instant::read).map(|date| date.field(Part::Year)).into())
    }),
    Function::new(Date, "MONTH(date)", "The month, from 1.", |args, _| {
        Ok(args.first().and_then(Instant::read).map(|date| date.field(Part::Month)).into())
    }),
    Function::new(Date, "DAY(date)", "The day of the month, from 1.", |args, _| {
        Ok(args.first().and_then(Instant::read).map(|date| date.field(Part::Day)).into())
    }),
    Function::new(Date, "DateTimeToTicks(date)", "From text to ticks.", |args, _| {
        Ok(args.first().and_then(Instant::read).map(Instant::ticks).into())
    }),
    Function::new(Date, "DateTimeToTimestamp(date)", "From text to a timestamp.", |args, _| {
        Ok(args.first().and_then(Instant::read).map(Instant::timestamp).into())
    }),
    Function::new(Date, "TicksToDateTime(ticks)", "From ticks to text.", |args, _| {
        Ok(args.first().and_then(Value::as_i64).and_then(Instant::from_ticks).into())
    }),
    Function::new(
        Date,
        "TimestampToDateTime(timestamp)",
        "From a timestamp to text.",
        |args, _| Ok(args.first().and_then(Value::as_i64).and_then(Instant::from_timestamp).into()),
    ),
];

fn from_now(args: &[Value], context: &CallContext, direction: i64) -> Option<Instant> {
    let now = Instant::now(context)?;
    let (count, part) = match args {
        [] => return Some(now),
        [Value::String(span)] => {
            let (count, part) = span.split_at(span.find(char::is_alphabetic)?);
            (count.parse().ok()?, Part::read(&part.into())?)
        }
        [part, count] => (count.as_i64()?, Part::read(part)?),
        _ => return None,
    };
    now.plus(count.checked_mul(direction)?, part)
}

fn add(args: &[Value]) -> Option<Instant> {
    let [part, count, date] = args else { return None };
    Instant::read(date)?.plus(count.as_i64()?, Part::read(part)?)
}

fn bin(args: &[Value]) -> Option<Instant> {
    let [date, part, options @ ..] = args else { return None };
    let size = options.first().map_or(Some(1), Value::as_i64).filter(|size| *size > 0)?;
    let origin = options.get(1).map_or(Instant::from_ticks(0), Instant::read)?;
    if origin.field(Part::Year) < BIN_ORIGIN_YEAR_MIN {
        return None;
    }
    let width = Part::read(part)?.nanos()? * i128::from(size);
    let date = Instant::read(date)?.nanos();
    Instant::from_nanos(date - (date - origin.nanos()).rem_euclid(width))
}

fn difference(args: &[Value]) -> Option<i64> {
    let [part, start, end] = args else { return None };
    let part = Part::read(part)?;
    (Instant::read(end)?.ordinal(part) - Instant::read(start)?.ordinal(part)).try_into().ok()
}

fn from_parts(args: &[Value]) -> Option<Instant> {
    let mut fields = [0; 7];
    for (field, value) in fields.iter_mut().zip(args) {
        *field = value.as_i64()?.try_into().ok()?;
    }
    Instant::from_fields(fields)
}

fn field(args: &[Value]) -> Option<i64> {
    let [part, date] = args else { return None };
    Some(Instant::read(date)?.field(Part::read(part)?))
}

#[cfg(test)]
mod tests {
    use crate::functions::testing::check;

    #[test]
    fn dates() {
        check(
            r#"
            GetCurrentDateTime() = "2001-09-09T01:46:40.1234560Z"
            GetCurrentTicksStatic() = 10000000001234560
            GetCurrentTimestamp() = 1000000000123
            NOW("dd", 1) = "2001-09-10T01:46:40.1234560Z"
            NOW("dd") = undefined
            NOW("3d") = "2001-09-12T01:46:40.1234560Z"
            NOW("1.5d") = undefined
            AGO("-3year") = "2004-09-09T01:46:40.1234560Z"
            AGO("yyyy", 2) = "1999-09-09T01:46:40.1234560Z"
            DateTimeAdd("mm", 1, "2024-01-31") = "2024-02-29T00:00:00.0000000Z"
            DateTimeAdd("YEAR", -1, "2024-02-29T10:00:00Z") = "2023-02-28T10:00:00.0000000Z"
            DateTimeAdd("ns", 250, "2024-01-01") = "2024-01-01T00:00:00.0000002Z"
            DateTimeAdd("dd", 1, "9999-12-31") = undefined
            DateTimeAdd("dd", 1.5, "2024-01-01") = undefined
            DateTimeAdd("week", 1, "2024-01-01") = undefined
            DateTimeBin("2024-05-06T07:38:09Z", "mi", 15) = "2024-05-06T07:30:00.0000000Z"
            DateTimeBin("1969-12-31T23:30:00Z", "hh") = "1969-12-31T23:00:00.0000000Z"
            DateTimeBin("2024-05-06", "dd", 7, "2024-05-08") = "2024-05-01T00:00:00.0000000Z"
            DateTimeBin("2024-05-06", "dd", 0) = undefined
            DateTimeBin("2024-05-06", "mm") = undefined
            DateTimeBin("2024-05-06", "dd", 1, "1600-12-31") = undefined
            DateTimeDiff("yyyy", "2023-12-31T23:59:59", "2024-01-01") = 1
            DateTimeDiff("mm", "2024-03-01", "2023-12-31") = -3
            DateTimeDiff("dd", "1969-12-31T23:00:00", "1970-01-01T01:00:00") = 1
            DateTimeDiff("hh", "2024-01-01T01:00:00", "2024-01-01T01:59:59") = 0
            DateTimeDiff("ns", "0001-01-01", "9999-01-01") = undefined
            DateTimeFormat("2024-05-06T17:08:09.25", "yy/M/d hh:mm:ss tt") = "24/5/6 05:08:09 PM"
            DateTimeFormat("2024-05-06T17:08:09.25", "ddd, dd MMMM yyyy") = "06, 06 05 2024"
            DateTimeFormat("2024-05-06", "") = undefined
            DateTimeFormat("2024-05-06", "FFF") = undefined
            DateTimeFormat("2024-05-06T17:08:09.25", "HH\\h ffff FFFF") = "17h 2500 25"
            DateTimeFromParts(2024, 2, 29, 1, 2, 3, 4) = "2024-02-29T01:02:03.0000004Z"
            DateTimeFromParts(2023, 2, 29) = undefined
            DateTimeFromParts(2024, 1, 1, 0, 0, 59, 10000000) = undefined
            DateTimePart("mcs", "2024-01-01T00:00:00.1234567") = 123456
            DateTimePart("n", "2024-01-01T00:42:00") = 42
            YEAR("0987-06-05") = 987
            MONTH("0987-06-05") = 6
            DAY("0987-06-05") = 5
            DateTimeToTicks("1970-01-01T00:00:01.0000001Z") = 10000001
            DateTimeToTimestamp("1969-12-31T23:59:59Z") = -1000
            TicksToDateTime(-1) = "1969-12-31T23:59:59.9999999Z"
            TimestampToDateTime(253402300799999) = "9999-12-31T23:59:59.9990000Z"
            TimestampToDateTime(253402300800000) = undefined
            "#,
        );
    }
}
