//! Arithmetic, comparison and logic.

use std::cmp::Ordering;

use serde_json::Number;

use super::{ANY, Function};
use crate::error::{Result, invalid};
use crate::limits::{self, RANGE_ITEMS_MAX};
use crate::value::Value;

pub(super) const ALL: &[Function] = &[
    ("add", 2..=2, |it| arithmetic(it, i64::checked_add)),
    ("sub", 2..=2, |it| arithmetic(it, i64::checked_sub)),
    ("mul", 2..=2, |it| arithmetic(it, i64::checked_mul)),
    ("div", 2..=2, |it| arithmetic(it, i64::checked_div)),
    ("mod", 2..=2, |it| arithmetic(it, i64::checked_rem)),
    ("min", 1..=ANY, |it| extreme(it, i64::min)),
    ("max", 1..=ANY, |it| extreme(it, i64::max)),
    ("range", 2..=2, range),
    ("int", 1..=1, |it| int(&it[0])),
    ("float", 1..=1, |it| float(&it[0])),
    ("bool", 1..=1, |it| boolean(&it[0])),
    ("true", 0..=0, |_| Ok(true.into())),
    ("false", 0..=0, |_| Ok(false.into())),
    ("null", 0..=0, |_| Ok(Value::Null)),
    ("not", 1..=1, |it| Ok((!it[0].as_bool()?).into())),
    ("equals", 2..=2, |it| Ok((it[0].key() == it[1].key()).into())),
    ("less", 2..=2, |it| compare(it, Ordering::is_lt)),
    ("lessOrEquals", 2..=2, |it| compare(it, Ordering::is_le)),
    ("greater", 2..=2, |it| compare(it, Ordering::is_gt)),
    ("greaterOrEquals", 2..=2, |it| compare(it, Ordering::is_ge)),
];

fn arithmetic(operands: &[Value], operate: fn(i64, i64) -> Option<i64>) -> Result<Value> {
    match operate(operands[0].as_integer()?, operands[1].as_integer()?) {
        Some(result) => Ok(Value::Integer(result)),
        None => invalid("it divides by zero, or its result does not fit 64 bits"),
    }
}

fn extreme(arguments: &[Value], choose: fn(i64, i64) -> i64) -> Result<Value> {
    let values =
        if let [array @ Value::Array(_)] = arguments { array.as_array()? } else { arguments };
    let integers = values.iter().map(Value::as_integer).collect::<Result<Vec<_>>>()?;
    let found = integers.into_iter().reduce(choose);
    found.map_or_else(|| invalid("the array is empty"), |it| Ok(Value::Integer(it)))
}

fn range(arguments: &[Value]) -> Result<Value> {
    let (start, count) = (arguments[0].as_integer()?, arguments[1].as_count()?);
    limits::check(count, RANGE_ITEMS_MAX, "items in a range")?;
    Value::array((start..start.saturating_add(count as i64)).map(Value::Integer))
}

fn int(value: &Value) -> Result<Value> {
    let parsed = match value {
        Value::Text(text) => text.trim().parse().ok(),
        Value::Float(number) => number.as_f64().map(|it| it as i64),
        other => other.as_integer().ok(),
    };
    parsed.map_or_else(|| value.mismatch("a whole number"), |it| Ok(Value::Integer(it)))
}

fn float(value: &Value) -> Result<Value> {
    let parsed = match value {
        Value::Text(text) => text.trim().parse().ok(),
        Value::Float(number) => number.as_f64(),
        other => other.as_integer().ok().map(|it| it as f64),
    };
    let number = parsed.and_then(Number::from_f64);
    number.map_or_else(|| value.mismatch("a number"), |it| Ok(Value::Float(it)))
}

fn boolean(value: &Value) -> Result<Value> {
    match value {
        Value::Integer(number) => Ok(*number != 0),
        Value::Text(text) => text.to_lowercase().parse().or_else(|_| value.as_bool()),
        _ => value.as_bool(),
    }
    .map(Value::Bool)
}

/// Strings are in the order of a dictionary, and differ in case only as a last resort.
fn compare(operands: &[Value], holds: fn(Ordering) -> bool) -> Result<Value> {
    let order = match operands {
        [Value::Text(left), Value::Text(right)] => {
            left.to_lowercase().cmp(&right.to_lowercase()).then_with(|| right.cmp(left))
        }
        _ => operands[0].as_integer()?.cmp(&operands[1].as_integer()?),
    };
    Ok(holds(order).into())
}
