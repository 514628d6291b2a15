//! GeoJSON shapes. The binder says first whether they lie on a plane: a call gets `[planar, ...]`.

use cosmolite_model::Value;

use super::Group::Spatial;
use super::{CallContext, Function, FunctionError, Outcome};
use crate::search::spatial::{Shape, Space, TooComplex};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(
        Spatial,
        "ST_AREA(shape)",
        "The area of a [GeoJSON shape](search.md#shapes), which is 0 for points and lines.",
        |args, _| Ok(shape(args, 1).and_then(Result::ok).map(|shape| shape.area()).into()),
    ),
    Function::new(
        Spatial,
        "ST_DISTANCE(a, b)",
        "The least distance between two shapes.",
        |args, context| relate(args, context, Shape::distance),
    ),
    Function::new(
        Spatial,
        "ST_INTERSECTS(a, b)",
        "Whether they have a point in common.",
        |args, context| relate(args, context, Shape::intersects),
    ),
    Function::new(
        Spatial,
        "ST_WITHIN(a, b)",
        "Whether all of `a` is in `b`, and not only on its boundary.",
        |args, context| relate(args, context, Shape::is_within),
    ),
    Function::new(
        Spatial,
        "ST_ISVALID(shape)",
        "Whether an object is a valid shape.",
        |args, context| Ok(validity(args, context)?.map(|verdict| verdict.is_ok()).into()),
    ),
    Function::new(
        Spatial,
        "ST_ISVALIDDETAILED(shape)",
        "An object with `valid`, and with a `reason` if that is false.",
        |args, context| Ok(validity(args, context)?.map(detailed).into()),
    ),
];

/// `None` unless the argument is an object.
fn shape(args: &[Value], at: usize) -> Option<Result<Shape, String>> {
    let space = if args.first()?.as_bool()? { Space::Plane } else { Space::Earth };
    let geometry = args.get(at).filter(|geometry| geometry.as_object().is_some())?;
    Some(Shape::parse(geometry, space))
}

fn relate<T: Into<Value>>(
    args: &[Value],
    context: &CallContext,
    relation: fn(&Shape, &Shape) -> Result<T, TooComplex>,
) -> Outcome {
    let (Some(Ok(left)), Some(Ok(right))) = (shape(args, 1), shape(args, 2)) else {
        return Ok(Value::Undefined);
    };
    context.check_deadline()?;
    Ok(relation(&left, &right)?.into())
}

fn validity(
    args: &[Value],
    context: &CallContext,
) -> Result<Option<Result<(), String>>, FunctionError> {
    context.check_deadline()?;
    Ok(match shape(args, 1) {
        Some(Ok(shape)) if shape.crosses_itself()? => {
            Some(Err("The Polygon input is not valid because its edges cross each other.".into()))
        }
        parsed => parsed.map(|parsed| parsed.map(drop)),
    })
}

fn detailed(verdict: Result<(), String>) -> Value {
    let valid = ("valid", verdict.is_ok().into());
    Value::object([valid].into_iter().chain(verdict.err().map(|why| ("reason", why.into()))))
}
