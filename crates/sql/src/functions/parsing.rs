//! From JSON text to values, and back.

use cosmolite_model::{Number, Value, json};

use super::Group::Parsing;
use super::{Function, Outcome, size};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(Parsing, "StringToArray(json)", "Reads an array.", |args, _| {
        parse(args, |value| matches!(value, Value::Array(_)))
    }),
    Function::new(Parsing, "StringToBoolean(json)", "Reads `true` or `false`.", |args, _| {
        parse(args, |value| matches!(value, Value::Bool(_)))
    }),
    Function::new(Parsing, "StringToNull(json)", "Reads `null`.", |args, _| {
        parse(args, |value| matches!(value, Value::Null))
    }),
    Function::new(Parsing, "StringToNumber(json)", "Reads a number.", |args, _| {
        parse(args, |value| matches!(value, Value::Number(_)))
    }),
    Function::new(Parsing, "StringToObject(json)", "Reads an object.", |args, _| {
        parse(args, |value| matches!(value, Value::Object(_)))
    }),
    Function::new(
        Parsing,
        "ToString(value)",
        "A string as it is, and anything else as JSON.",
        |args, _| to_string(args),
    ),
];

fn parse(args: &[Value], is_wanted: fn(&Value) -> bool) -> Outcome {
    let [Value::String(text)] = args else { return Ok(Value::Undefined) };
    Ok(json::parse(text.as_bytes()).ok().filter(is_wanted).into())
}

fn to_string(args: &[Value]) -> Outcome {
    match args {
        [text @ Value::String(_)] => Ok(text.clone()),
        [value] if value.is_defined() => {
            size::check_values([value])?;
            let mut text = String::new();
            json::write_value_with(value, write_number, &mut text);
            Ok(text.into())
        }
        _ => Ok(Value::Undefined),
    }
}

/// Spells zero's sign and exponents as C's `%g` does, with the shortest digits that read back.
fn write_number(number: Number, out: &mut String) {
    let float = number.as_f64();
    if float == 0.0 && float.is_sign_negative() {
        return out.push_str("-0");
    }
    let is_plain = number.as_i64().is_some() || (1e-4..1e17).contains(&float.abs());
    match format!("{float:e}").split_once('e').filter(|_| !is_plain) {
        Some((digits, exponent)) => {
            let (sign, size) = exponent.strip_prefix('-').map_or(('+', exponent), |it| ('-', it));
            out.push_str(&format!("{digits}e{sign}{size:0>2}"));
        }
        None => number.write(out),
    }
}

#[cfg(test)]
mod tests {
    use crate::functions::testing::check;

    #[test]
    fn parsing() {
        check(
            r#"
            StringToArray(" [1, [2]] ") = [1, [2]]
            StringToArray("[1,]") = undefined
            StringToArray("{}") = undefined
            StringToBoolean("\ttrue\n") = true
            StringToBoolean("True") = undefined
            StringToNull("null") = null
            StringToNumber("-1e2") = -100
            StringToNumber("9007199254740993") = 9007199254740993
            StringToNumber("0x10") = undefined
            StringToNumber("NaN") = undefined
            StringToNumber(1) = undefined
            StringToObject("{\"a\": null}") = {"a": null}
            ToString("a\"b") = "a\"b"
            ToString({"a": [1.0, null]}) = "{\"a\":[1,null]}"
            ToString(undefined) = undefined
            ToString(1e20) = "1e+20"
            ToString(-2.5e-8) = "-2.5e-08"
            ToString([1e-300, -0.0, 0.0001, 1e15]) = "[1e-300,-0,0.0001,1000000000000000]"
            "#,
        );
    }
}
