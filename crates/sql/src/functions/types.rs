//! Tests of a value's type. They are never undefined.

use cosmolite_model::Value;

use super::Function;
use super::Group::Type;
use super::instant::Instant;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(Type, "IS_ARRAY(value)", "Whether it is an array.", |args, _| {
        Ok(matches!(args, [Value::Array(_)]).into())
    }),
    Function::new(Type, "IS_BOOL(value)", "Whether it is true or false.", |args, _| {
        Ok(matches!(args, [Value::Bool(_)]).into())
    })
    // The Java SDK writes this name into the filter that resumes a descending sort.
    .also_named(&["IS_BOOLEAN"]),
    Function::new(
        Type,
        "IS_DATETIME(value)",
        "Whether the date functions can read it.",
        |args, _| Ok(matches!(args, [value] if Instant::read(value).is_some()).into()),
    ),
    Function::new(Type, "IS_DEFINED(value)", "Whether it has a value; null is one.", |args, _| {
        Ok(matches!(args, [value] if value.is_defined()).into())
    }),
    Function::new(
        Type,
        "IS_FINITE_NUMBER(value)",
        "Whether it is a number other than NaN or an infinity.",
        |args, _| Ok(matches!(args, [Value::Number(number)] if number.is_finite()).into()),
    ),
    Function::new(
        Type,
        "IS_INTEGER(value)",
        "Whether it is a whole number that fits 64 bits.",
        |args, _| Ok(matches!(args, [value] if value.as_i64().is_some()).into()),
    ),
    Function::new(Type, "IS_NULL(value)", "Whether it is null.", |args, _| {
        Ok(matches!(args, [Value::Null]).into())
    })
    .also_named(&["ISNULL"]),
    Function::new(Type, "IS_NUMBER(value)", "Whether it is a number.", |args, _| {
        Ok(matches!(args, [Value::Number(_)]).into())
    }),
    Function::new(Type, "IS_OBJECT(value)", "Whether it is an object.", |args, _| {
        Ok(matches!(args, [Value::Object(_)]).into())
    }),
    Function::new(
        Type,
        "IS_PRIMITIVE(value)",
        "Whether it is null, a boolean, a number or a string.",
        |args, _| Ok(matches!(args, [value] if is_primitive(value)).into()),
    ),
    Function::new(Type, "IS_STRING(value)", "Whether it is a string.", |args, _| {
        Ok(matches!(args, [Value::String(_)]).into())
    }),
];

pub(super) fn is_primitive(value: &Value) -> bool {
    matches!(value, Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_))
}

#[cfg(test)]
mod tests {
    use crate::functions::testing::check;

    #[test]
    fn types() {
        check(
            r#"
            IS_ARRAY([]) = true
            IS_BOOL(0) = false
            IS_BOOLEAN(false) = true
            IS_DEFINED(null) = true
            IS_DEFINED(undefined) = false
            IS_FINITE_NUMBER("1") = false
            IS_INTEGER(3.0) = true
            IS_INTEGER(1e19) = false
            IS_NULL(undefined) = false
            ISNULL(null) = true
            IS_NUMBER(1.5) = true
            IS_OBJECT([]) = false
            IS_PRIMITIVE(null) = true
            IS_PRIMITIVE(undefined) = false
            IS_STRING("") = true
            IS_DATETIME("2031-05-06Z") = true
            IS_DATETIME("2031-05-06 07:08:09.1") = true
            IS_DATETIME("2031-05-06T07:08") = false
            IS_DATETIME("2031-05-06T07:08:09.") = false
            IS_DATETIME("2031-05-06T07:08:09.12345678") = false
            IS_DATETIME("2031-05-06T07:08:09+00:00") = true
            IS_DATETIME("2031-05-06T07:08:09+24:00") = false
            IS_DATETIME("2031-05-06T07:08:09+01:00Z") = false
            IS_DATETIME("2031-05-06T07:08:09+1") = false
            IS_DATETIME("0001-01-01T00:00:00+01:00") = false
            DateTimeAdd("d", 0, "2031-05-06T01:08:09.5+05:30") = "2031-05-05T19:38:09.5000000Z"
            DateTimeAdd("d", 0, "2031-05-06T07:08:09-0800") = "2031-05-06T15:08:09.0000000Z"
            DateTimeAdd("d", 0, "2031-05-06T07:08:09+05") = "2031-05-06T02:08:09.0000000Z"
            IS_DATETIME("2031-02-29") = false
            IS_DATETIME("2031-5-6") = false
            IS_DATETIME("0000-01-01") = false
            IS_DATETIME(20310506) = false
            "#,
        );
    }
}
