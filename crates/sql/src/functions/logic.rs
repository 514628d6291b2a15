//! Three-valued logic, where `None` is undefined.

use cosmolite_model::Value;

use super::{CallContext, Outcome};

/// An optional last argument, which is false when left out.
pub(super) fn flag(rest: &[Value]) -> Option<bool> {
    rest.first().map_or(Some(false), Value::as_bool)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quantifier {
    All,
    Any,
}

impl Quantifier {
    /// Tests the values until one decides. There may be many, and each test may be a long search.
    pub(super) fn over(
        self,
        values: &[Value],
        context: &CallContext,
        test: impl Fn(&Value) -> Option<bool>,
    ) -> Outcome {
        let deciding = self == Self::Any;
        let mut verdict = Some(!deciding);
        for value in values {
            context.check_deadline()?;
            match test(value) {
                Some(holds) if holds == deciding => return Ok(deciding.into()),
                Some(_) => {}
                None => verdict = None,
            }
        }
        Ok(verdict.into())
    }
}
