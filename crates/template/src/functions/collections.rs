//! Arrays and objects, and the functions that take a string as well.

use std::collections::HashSet;

use super::text::{display, lower};
use super::{ANY, Function};
use crate::error::{Result, invalid};
use crate::value::{Object, Value};

pub(super) const ALL: &[Function] = &[
    ("createArray", 0..=ANY, |it| Value::array(it.iter().cloned())),
    ("createObject", 0..=ANY, create_object),
    ("array", 1..=1, |it| match &it[0] {
        array @ Value::Array(_) => Ok(array.clone()),
        other => Value::array([other.clone()]),
    }),
    ("length", 1..=1, |it| length(&it[0]).map(Value::from)),
    ("empty", 1..=1, |it| Ok((matches!(it[0], Value::Null) || length(&it[0])? == 0).into())),
    ("contains", 2..=2, |it| contains(&it[0], &it[1]).map(Value::from)),
    ("concat", 1..=ANY, concat),
    ("first", 1..=1, |it| element(&it[0], 0)),
    ("last", 1..=1, |it| element(&it[0], length(&it[0])?.saturating_sub(1))),
    ("take", 2..=2, |it| slice(&it[0], 0, count(&it[1])?)),
    ("skip", 2..=2, |it| slice(&it[0], count(&it[1])?, usize::MAX)),
    ("indexOf", 2..=2, |it| position(&it[0], &it[1], false)),
    ("lastIndexOf", 2..=2, |it| position(&it[0], &it[1], true)),
    ("tryGet", 2..=ANY, |it| Ok(try_get(it[0].at(&it[1]), &it[2..]))),
    ("indexFromEnd", 2..=2, |it| {
        from_end(&it[0], &it[1]).map_or_else(|| invalid("the index is out of bounds"), Ok)
    }),
    ("tryIndexFromEnd", 2..=ANY, |it| Ok(try_get(from_end(&it[0], &it[1]), &it[2..]))),
    ("flatten", 1..=1, |it| concat_arrays(it[0].as_array()?)),
    ("distinct", 1..=1, |it| distinct(it[0].as_array()?.iter())),
    ("union", 1..=ANY, union),
    ("intersection", 1..=ANY, intersection),
    ("shallowMerge", 1..=1, |it| merge(it[0].as_array()?, false)),
    ("objectKeys", 1..=1, |it| Value::array(it[0].as_object()?.iter().map(|(it, _)| it.into()))),
    ("items", 1..=1, |it| items(it[0].as_object()?)),
];

fn create_object(arguments: &[Value]) -> Result<Value> {
    let (pairs, []) = arguments.as_chunks::<2>() else { return invalid("a name has no value") };
    let mut object = Object::default();
    for [name, value] in pairs {
        if name.is_unknown() {
            return Ok(name.clone());
        }
        object.insert(name.as_text()?, value.clone())?;
    }
    Ok(object.into())
}

fn length(value: &Value) -> Result<usize> {
    match value {
        Value::Text(text) => Ok(text.chars().count()),
        Value::Object(object) => Ok(object.iter().len()),
        other => Ok(other.as_array()?.len()),
    }
}

/// A negative count is none.
fn count(value: &Value) -> Result<usize> {
    Ok(value.as_integer()?.try_into().unwrap_or(0))
}

fn contains(whole: &Value, part: &Value) -> Result<bool> {
    match whole {
        Value::Text(text) => Ok(text.contains(&display(part)?)),
        Value::Object(object) => Ok(object.get(&display(part)?).is_some()),
        other => {
            let wanted = part.key();
            Ok(other.as_array()?.iter().any(|item| item.key() == wanted))
        }
    }
}

fn concat(parts: &[Value]) -> Result<Value> {
    match parts[0] {
        Value::Array(_) => concat_arrays(parts),
        _ => parts.iter().map(display).collect::<Result<String>>().map(Value::from),
    }
}

fn concat_arrays(arrays: &[Value]) -> Result<Value> {
    Value::array(as_arrays(arrays)?.into_iter().flatten().cloned())
}

fn as_arrays(values: &[Value]) -> Result<Vec<&[Value]>> {
    values.iter().map(Value::as_array).collect()
}

fn element(sequence: &Value, index: usize) -> Result<Value> {
    match sequence {
        Value::Text(_) => slice(sequence, index, 1),
        other => Ok(other.as_array()?.get(index).cloned().unwrap_or(Value::Null)),
    }
}

fn slice(sequence: &Value, start: usize, count: usize) -> Result<Value> {
    match sequence {
        Value::Text(text) => Ok(text.chars().skip(start).take(count).collect::<String>().into()),
        other => Value::array(other.as_array()?.iter().skip(start).take(count).cloned()),
    }
}

/// The search in a string ignores case, and what is missing is at -1.
fn position(sequence: &Value, part: &Value, last: bool) -> Result<Value> {
    let found = if let Value::Text(_) = sequence {
        let (text, part) = (lower(sequence)?, lower(part)?);
        let place = if last { text.rfind(&part) } else { text.find(&part) };
        place.map(|place| text[..place].chars().count())
    } else {
        let (mut keys, wanted) = (sequence.as_array()?.iter().map(Value::key), part.key());
        if last { keys.rposition(|it| it == wanted) } else { keys.position(|it| it == wanted) }
    };
    Ok(found.map_or(Value::Integer(-1), Value::from))
}

fn from_end(array: &Value, index: &Value) -> Option<Value> {
    let items = array.as_array().ok()?;
    items.get(items.len().checked_sub(index.as_count().ok()?)?).cloned()
}

fn try_get(start: Option<Value>, path: &[Value]) -> Value {
    let found = start.and_then(|start| path.iter().try_fold(start, |value, index| value.at(index)));
    found.unwrap_or(Value::Null)
}

fn distinct<'a>(items: impl Iterator<Item = &'a Value>) -> Result<Value> {
    let mut seen = HashSet::new();
    Value::array(items.filter(|item| seen.insert(item.key())).cloned())
}

fn union(parts: &[Value]) -> Result<Value> {
    match parts[0] {
        Value::Array(_) => distinct(as_arrays(parts)?.into_iter().flatten()),
        _ => merge(parts, true),
    }
}

/// A later member takes the place of an earlier one. With `deeply`, two objects are merged instead.
fn merge(objects: &[Value], deeply: bool) -> Result<Value> {
    let mut merged = Object::default();
    for object in objects {
        for (name, value) in object.as_object()?.iter() {
            let value = match (merged.get(name), value) {
                (Some(old @ Value::Object(_)), Value::Object(_)) if deeply => {
                    merge(&[old.clone(), value.clone()], true)?
                }
                _ => value.clone(),
            };
            merged.insert(name, value)?;
        }
    }
    Ok(merged.into())
}

fn intersection(parts: &[Value]) -> Result<Value> {
    if let Value::Object(first) = &parts[0] {
        let mut shared: Vec<_> = first.iter().map(|(name, it)| (name, it, it.key())).collect();
        for other in &parts[1..] {
            let other = other.as_object()?;
            shared.retain(|(name, _, key)| other.get(name).is_some_and(|it| it.key() == *key));
        }
        return Value::object(shared.into_iter().map(|(name, value, _)| (name, value.clone())));
    }
    let arrays = as_arrays(parts)?;
    let keys = |array: &&[Value]| array.iter().map(Value::key).collect::<HashSet<_>>();
    let shared = arrays.iter().map(keys).reduce(|left, right| &left & &right).unwrap_or_default();
    distinct(arrays[0].iter().filter(|item| shared.contains(&item.key())))
}

/// The members are in the order of their names.
fn items(object: &Object) -> Result<Value> {
    let mut members: Vec<_> = object.iter().collect();
    members.sort_by_cached_key(|(name, _)| name.to_lowercase());
    let item = |(name, value): (&str, &Value)| {
        Value::object([("key", name.into()), ("value", value.clone())])
    };
    Value::try_array(members.into_iter().map(item))
}
