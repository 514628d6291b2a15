//! Writes a projection as JSON. What it takes from a document is copied as text.

use cosmolite_model::limits::PAGE_BYTES_MAX;
use cosmolite_model::{Value, json};

use super::Evaluator;
use crate::datum::{Datum, Size};
use crate::error::{QueryError, Result};
use crate::program::Expr;

impl Evaluator<'_> {
    /// Appends the value of `expr`, or nothing if it is undefined.
    pub(crate) fn write(&mut self, expr: &Expr, out: &mut String) -> Result<()> {
        match expr {
            Expr::Array(elements) => {
                self.write_parts("[]", elements.iter().map(|e| (None, e)), out)
            }
            Expr::Object(members) => {
                let members = members.iter().map(|(name, value)| (Some(name.as_str()), value));
                self.write_parts("{}", members, out)
            }
            _ => self.scoped(|evaluator| write_datum(&evaluator.evaluate(expr)?, out)),
        }
    }

    fn write_parts<'e>(
        &mut self,
        brackets: &str,
        parts: impl Iterator<Item = (Option<&'e str>, &'e Expr)>,
        out: &mut String,
    ) -> Result<()> {
        out.push_str(&brackets[..1]);
        let inside = out.len();
        for (name, value) in parts {
            let before = out.len();
            if before > inside {
                out.push(',');
            }
            if let Some(name) = name {
                json::write_string(name, out);
                out.push(':');
            }
            let value_start = out.len();
            self.write(value, out)?;
            if out.len() == value_start {
                out.truncate(before);
            } else if out.len() - inside > PAGE_BYTES_MAX {
                return Err(row_too_large());
            }
        }
        out.push_str(&brackets[1..]);
        Ok(())
    }
}

/// Appends nothing for undefined.
pub(crate) fn write_datum(datum: &Datum<'_>, out: &mut String) -> Result<()> {
    match datum {
        Datum::Text(text) => out.push_str(text.text()),
        Datum::Value(Value::Undefined) => {}
        // A size is at most twice that of the JSON, so this row is not worth writing.
        Datum::Value(value) if Size::of(value).bytes > 2 * PAGE_BYTES_MAX => {
            return Err(row_too_large());
        }
        Datum::Value(value) if is_finite(value) => json::write_value(value, out),
        Datum::Value(_) => return Err(QueryError::NotFinite),
    }
    Ok(())
}

pub(crate) fn is_finite(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.is_finite(),
        Value::Array(elements) => elements.iter().all(is_finite),
        Value::Object(members) => members.values().all(is_finite),
        _ => true,
    }
}

pub(crate) fn row_too_large() -> QueryError {
    let megabytes = PAGE_BYTES_MAX >> 20;
    QueryError::refused(format!("One row of the query is larger than a page of {megabytes} MB."))
}
