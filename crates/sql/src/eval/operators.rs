//! The operators. None converts between types: a wrong type gives undefined.

use std::cmp::Ordering;

use cosmolite_model::{Number, Value};

use crate::datum::{Size, is_container};
use crate::error::Result;
use crate::limits::VALUE_BYTES_MAX;
use crate::syntax::{BinaryOp, Comparison, UnaryOp};

pub(super) fn unary(op: UnaryOp, operand: &Value) -> Value {
    match (op, operand) {
        (UnaryOp::Not, Value::Bool(value)) => (!value).into(),
        (UnaryOp::Minus, Value::Number(Number::Int(int))) if *int != i64::MIN => (-int).into(),
        (UnaryOp::Minus, Value::Number(number)) => (-number.as_f64()).into(),
        (UnaryOp::Plus, Value::Number(_)) => operand.clone(),
        (UnaryOp::BitNot, Value::Number(number)) => i64::from(!bits(number.as_f64())).into(),
        _ => Value::Undefined,
    }
}

pub(super) fn binary(op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
    Ok(match (op, left, right) {
        (BinaryOp::Compare(comparison), ..) => compare(comparison, left, right).into(),
        (BinaryOp::Concat, Value::String(left), Value::String(right)) => {
            if left.len() + right.len() > VALUE_BYTES_MAX {
                return Err(Size::exceeded());
            }
            [left.as_str(), right].concat().into()
        }
        (_, Value::Number(left), Value::Number(right)) => {
            arithmetic(op, left.as_f64(), right.as_f64()).into()
        }
        _ => Value::Undefined,
    })
}

fn arithmetic(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    let shift = || bits(right) & 31;
    Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,
        BinaryOp::Remainder => left % right,
        BinaryOp::BitAnd => (bits(left) & bits(right)).into(),
        BinaryOp::BitXor => (bits(left) ^ bits(right)).into(),
        BinaryOp::BitOr => (bits(left) | bits(right)).into(),
        BinaryOp::ShiftLeft => (bits(left) << shift()).into(),
        BinaryOp::ShiftRight => (bits(left) >> shift()).into(),
        BinaryOp::ShiftRightUnsigned => (bits(left).cast_unsigned() >> shift()).into(),
        BinaryOp::Concat | BinaryOp::Coalesce | BinaryOp::Compare(_) => return None,
    })
}

/// The low 32 bits of the whole part, as in JavaScript.
fn bits(number: f64) -> i32 {
    (number % 4_294_967_296.0) as i64 as i32
}

/// Values of different types are unequal, but have no order.
pub(super) fn compare(comparison: Comparison, left: &Value, right: &Value) -> Option<bool> {
    let is_nan = |value: &Value| value.as_f64().is_some_and(f64::is_nan);
    let holds: fn(Ordering) -> bool = match comparison {
        _ if !left.is_defined() || !right.is_defined() => return None,
        Comparison::Equal => return Some(left == right && !is_nan(left)),
        Comparison::NotEqual => return Some(left != right || is_nan(left)),
        Comparison::Less => Ordering::is_lt,
        Comparison::LessOrEqual => Ordering::is_le,
        Comparison::Greater => Ordering::is_gt,
        Comparison::GreaterOrEqual => Ordering::is_ge,
    };
    let ordered = left.type_rank() == right.type_rank() && !is_container(left);
    ordered.then(|| holds(left.cmp(right)) && !is_nan(left) && !is_nan(right))
}

pub(super) fn between(operand: &Value, low: &Value, high: &Value) -> Option<bool> {
    let above = compare(Comparison::GreaterOrEqual, operand, low);
    match (above, compare(Comparison::LessOrEqual, operand, high)) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (above, below) => above.and(below),
    }
}
