//! Arithmetic on doubles. A result may be NaN or infinite; that fails only if it is output.

use std::f64::consts::PI;

use cosmolite_model::{Number, Value};

use super::Group::Math;
use super::{Function, Outcome};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(Math, "ABS(x)", "The absolute value.", |args, _| {
        exact(args, i64::checked_abs, f64::abs)
    }),
    Function::new(Math, "ACOS(x)", "The arccosine, in radians.", |args, _| unary(args, f64::acos)),
    Function::new(Math, "ASIN(x)", "The arcsine, in radians.", |args, _| unary(args, f64::asin)),
    Function::new(Math, "ATAN(x)", "The arctangent, in radians.", |args, _| unary(args, f64::atan)),
    Function::new(Math, "ATN2(y, x)", "The angle of the point (x, y), in radians.", |args, _| {
        binary(args, f64::atan2)
    }),
    Function::new(Math, "CEILING(x)", "Rounds up.", |args, _| exact(args, Some, f64::ceil)),
    Function::new(Math, "COS(radians)", "The cosine.", |args, _| unary(args, f64::cos)),
    Function::new(Math, "COT(radians)", "The cotangent.", |args, _| unary(args, |x| 1.0 / x.tan())),
    Function::new(Math, "DEGREES(radians)", "The angle in degrees.", |args, _| {
        unary(args, f64::to_degrees)
    }),
    Function::new(Math, "EXP(x)", "e to the power of `x`.", |args, _| unary(args, f64::exp)),
    Function::new(Math, "FLOOR(x)", "Rounds down.", |args, _| exact(args, Some, f64::floor)),
    Function::new(
        Math,
        "LOG(x[, base])",
        "The logarithm, natural by default.",
        |args, _| match args {
            [_] => unary(args, f64::ln),
            _ => binary(args, f64::log),
        },
    ),
    Function::new(Math, "LOG10(x)", "The logarithm to base 10.", |args, _| unary(args, f64::log10)),
    Function::new(
        Math,
        "NumberBin(x[, size])",
        "Rounds down to a multiple of `size`, or of 1.",
        |args, _| Ok(bin(args).into()),
    ),
    Function::new(Math, "PI()", "The number π.", |_, _| Ok(PI.into())),
    Function::new(Math, "POWER(x, y)", "`x` to the power of `y`.", |args, _| {
        binary(args, f64::powf)
    }),
    Function::new(Math, "RADIANS(degrees)", "The angle in radians.", |args, _| {
        unary(args, |x| PI * x / 180.0)
    }),
    Function::new(Math, "RAND()", "A random number from 0 up to 1.", |_, _| {
        Ok(fastrand::f64().into())
    })
    .volatile(),
    Function::new(
        Math,
        "ROUND(x[, digits])",
        "Rounds, with halves away from zero. With -1 digits it rounds to tens.",
        |args, _| match args {
            [x, digits] => Ok(round_to(x, digits).into()),
            _ => exact(args, Some, f64::round),
        },
    ),
    Function::new(Math, "SIGN(x)", "-1, 0 or 1.", |args, _| {
        unary(args, |x| if x == 0.0 { 0.0 } else { x.signum() })
    }),
    Function::new(Math, "SIN(radians)", "The sine.", |args, _| unary(args, f64::sin)),
    Function::new(Math, "SQRT(x)", "The square root.", |args, _| unary(args, f64::sqrt)),
    Function::new(Math, "SQUARE(x)", "`x` times itself.", |args, _| unary(args, |x| x * x)),
    Function::new(Math, "TAN(radians)", "The tangent.", |args, _| unary(args, f64::tan)),
    Function::new(Math, "TRUNC(x)", "Rounds toward zero.", |args, _| exact(args, Some, f64::trunc)),
];

fn unary(args: &[Value], apply: fn(f64) -> f64) -> Outcome {
    Ok(args.first().and_then(Value::as_f64).map(apply).into())
}

fn binary(args: &[Value], apply: fn(f64, f64) -> f64) -> Outcome {
    let [Value::Number(left), Value::Number(right)] = args else { return Ok(Value::Undefined) };
    Ok(apply(left.as_f64(), right.as_f64()).into())
}

/// Keeps an integer above 2^53 exact, where the result is an integer too.
fn exact(args: &[Value], on_int: fn(i64) -> Option<i64>, on_float: fn(f64) -> f64) -> Outcome {
    if let [Value::Number(Number::Int(int))] = args
        && let Some(result) = on_int(*int)
    {
        return Ok(result.into());
    }
    unary(args, on_float)
}

fn bin(args: &[Value]) -> Option<f64> {
    let x = args.first()?.as_f64()?;
    let size = args.get(1).map_or(Some(1.0), Value::as_f64)?;
    (size != 0.0).then(|| (x / size).floor() * size)
}

fn round_to(x: &Value, digits: &Value) -> Option<f64> {
    let x = x.as_f64()?;
    let digits = i32::try_from(digits.as_i64()?).ok()?;
    let scale = 10f64.powi(digits.saturating_abs());
    if digits < 0 {
        let units = (x / scale).round();
        return Some(if units == 0.0 { 0.0 } else { units * scale });
    }
    let rounded = (x * scale).round() / scale;
    // A double has no digits where the scaling overflows.
    Some(if rounded.is_finite() { rounded } else { x })
}

#[cfg(test)]
mod tests {
    use crate::functions::testing::check;

    #[test]
    fn math() {
        check(
            r#"
            ABS(-2.5) = 2.5
            ABS(-9007199254740993) = 9007199254740993
            ABS(-9223372036854775808) = 9223372036854775808
            ABS("1") = undefined
            ATN2(0, -1) = 3.141592653589793
            CEILING(-1.5) = -1
            FLOOR(-1.5) = -2
            FLOOR(9007199254740993) = 9007199254740993
            TRUNC(-1.9) = -1
            ROUND(-0.5) = -1
            ROUND(1.256, 2) = 1.26
            ROUND(1.5, 400) = 1.5
            ROUND(-1250, -2) = -1300
            ROUND(1249.9, -1) = 1250
            ROUND(1250, -400) = 0
            ROUND(1.5, 0.5) = undefined
            LOG(1) = 0
            LOG(8, 2) = 3
            LOG(8, null) = undefined
            NumberBin(-7.5) = -8
            NumberBin(47, 20) = 40
            NumberBin(47, 0) = undefined
            POWER(2, -2) = 0.25
            RADIANS(180) = 3.141592653589793
            SIGN(0) = 0
            SIGN(-0.1) = -1
            SQUARE(-3) = 9
            "#,
        );
    }
}
