//! One patch operation on a tree. Errors are the service's texts, without their prefix.

use std::sync::Arc;

use cosmolite_model::{Number, Value};

use super::{Action, Pointer, Step};

type Cause = String;

pub(super) fn apply(root: &mut Value, step: &Step) -> Result<(), Cause> {
    let path = &step.path;
    match &step.action {
        Action::Add(value) => add(root, path, value.clone()),
        Action::Set(value) => {
            let parent = parent_of(root, path, "Given")?;
            match child(parent, &path.last) {
                Some(existing) => *existing = value.clone(),
                None => insert(parent, &path.last, value.clone())?,
            }
            Ok(())
        }
        Action::Replace(value) => {
            let existing = child(parent_of(root, path, "Given")?, &path.last);
            *existing
                .ok_or_else(|| format!("Node('{}') to be replaced is absent.", path.last))? =
                value.clone();
            Ok(())
        }
        Action::Remove => take(root, path).map(drop),
        Action::Increment(amount) => {
            increment(parent_of(root, path, "Given")?, &path.last, *amount)
        }
        Action::Move { from } if path.lies_under(from) => {
            Err("The 'path' of a move cannot lie under its 'from'.".into())
        }
        Action::Move { from } => {
            let value = take(root, from)?;
            add(root, path, value)
        }
    }
}

fn add(root: &mut Value, path: &Pointer, value: Value) -> Result<(), Cause> {
    insert(parent_of(root, path, "Add")?, &path.last, value)
}

fn increment(parent: &mut Value, name: &str, amount: Number) -> Result<(), Cause> {
    let is_array = parent.as_array().is_some();
    let Some(existing) = child(parent, name) else {
        return if is_array {
            Err(out_of_bounds(name))
        } else {
            insert(parent, name, Value::Number(amount))
        };
    };
    let current = existing.as_number().ok_or_else(|| format!("Node('{name}') is not a number."))?;
    let exact =
        current.as_i64().zip(amount.as_i64()).and_then(|(left, right)| left.checked_add(right));
    let sum = exact.map_or(Number::Float(current.as_f64() + amount.as_f64()), Number::Int);
    if !sum.is_finite() {
        return Err(format!("Node('{name}') would be too large a number."));
    }
    *existing = Value::Number(sum);
    Ok(())
}

/// Overwrites a member, or moves the later elements up.
fn insert(parent: &mut Value, name: &str, value: Value) -> Result<(), Cause> {
    match parent {
        Value::Object(members) => drop(Arc::make_mut(members).insert(name.into(), value)),
        Value::Array(elements) => {
            let index = if name == "-" { Some(elements.len()) } else { name.parse().ok() };
            let index = index
                .filter(|index| *index <= elements.len())
                .ok_or_else(|| out_of_bounds(name))?;
            Arc::make_mut(elements).insert(index, value);
        }
        _ => return Err(format!("The parent of '{name}' is neither an object nor an array.")),
    }
    Ok(())
}

fn take(root: &mut Value, path: &Pointer) -> Result<Value, Cause> {
    let name = path.last.as_str();
    let absent =
        || format!("Path(from '{name}') on which patch operation has to be applied is absent.");
    match parent_of(root, path, "Given").map_err(|_| absent())? {
        Value::Object(members) => Arc::make_mut(members).shift_remove(name).ok_or_else(absent),
        Value::Array(elements) => {
            let index = name.parse().ok().filter(|index| *index < elements.len());
            Ok(Arc::make_mut(elements).remove(index.ok_or_else(|| out_of_bounds(name))?))
        }
        _ => Err(absent()),
    }
}

/// Missing parents are never created.
fn parent_of<'a>(
    root: &'a mut Value,
    path: &Pointer,
    operation: &str,
) -> Result<&'a mut Value, Cause> {
    path.parents.iter().try_fold(root, |value, name| {
        child(value, name).ok_or_else(|| {
            format!(
                "{operation} Operation can only create a child object of an existing node(array or \
                 object) and cannot create path recursively, no path found beyond: '{name}'."
            )
        })
    })
}

fn child<'a>(parent: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    match parent {
        Value::Object(members) => Arc::make_mut(members).get_mut(name),
        Value::Array(elements) => Arc::make_mut(elements).get_mut(name.parse::<usize>().ok()?),
        _ => None,
    }
}

fn out_of_bounds(index: &str) -> Cause {
    format!("Index('{index}') to operate on is out of array bounds.")
}
