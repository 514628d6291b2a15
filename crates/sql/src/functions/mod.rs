//! The scalar built-in functions: one table, with a file for each family.
//!
//! A function gives `Undefined` for an argument of the wrong type, as the service does. It fails
//! only where the whole query must, and never panics, whatever it is passed. To add a family, give
//! it a [`Group`], list it in `FAMILIES`, and regenerate the manual as `manual.rs` describes.

mod arrays;
mod context;
mod date_format;
mod dates;
mod full_text;
mod function;
mod instant;
mod integers;
mod items;
mod logic;
#[cfg(test)]
mod manual;
mod math;
mod parsing;
mod patterns;
mod regex;
mod regex_syntax;
mod sets;
mod size;
mod spatial;
mod string_search;
mod strings;
#[cfg(test)]
mod testing;
mod types;
mod vectors;

use cosmolite_model::Value;

pub use context::CallContext;
pub(crate) use full_text::{FULL_TEXT_CONTAINS, TEXT_SCORE, WORD_COUNT};
pub use function::{Arity, Function, Group};
pub(crate) use vectors::{VECTOR_DISTANCE, VECTOR_SCORE};

use crate::error::QueryError;
use crate::search::spatial::TooComplex;
use crate::search::text::TooManyTerms;

const FAMILIES: &[&[Function]] = &[
    math::FUNCTIONS,
    integers::FUNCTIONS,
    strings::FUNCTIONS,
    string_search::FUNCTIONS,
    patterns::FUNCTIONS,
    parsing::FUNCTIONS,
    types::FUNCTIONS,
    arrays::FUNCTIONS,
    sets::FUNCTIONS,
    dates::FUNCTIONS,
    items::FUNCTIONS,
    vectors::FUNCTIONS,
    full_text::FUNCTIONS,
    spatial::FUNCTIONS,
];

/// Why a call fails its query. The text is for the client, in a 400.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FunctionError {
    #[error("The result of a function is larger than the limit of {bytes_max} bytes.")]
    ResultTooLarge { bytes_max: usize },
    #[error("A regular expression is too costly to evaluate: {reason}.")]
    PatternTooCostly { reason: String },
    #[error(transparent)]
    ShapesTooComplex(#[from] TooComplex),
    #[error(transparent)]
    TooManyTerms(#[from] TooManyTerms),
    #[error("The time for the page has run out.")]
    Stopped,
}

impl From<FunctionError> for QueryError {
    fn from(error: FunctionError) -> Self {
        match error {
            FunctionError::Stopped => Self::Stopped,
            _ => Self::Refused(error.to_string()),
        }
    }
}

type Outcome = Result<Value, FunctionError>;

/// Every function, family by family.
pub fn all() -> impl Iterator<Item = &'static Function> {
    FAMILIES.iter().copied().flatten()
}

/// The function with that name or alias, in any case.
pub fn lookup(name: &str) -> Option<&'static Function> {
    all().find(|function| function.names().any(|known| known.eq_ignore_ascii_case(name)))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::testing::values;
    use super::*;

    #[test]
    fn lookup_ignores_case_and_knows_aliases() {
        assert_eq!(lookup("startsWith").unwrap().name, "STARTSWITH");
        assert_eq!(lookup("INTBITWISEAND").unwrap().name, "IntBitAnd");
        assert!(lookup("STARTS_WITH").is_none());
    }

    #[test]
    fn no_name_is_taken_twice() {
        let mut taken = HashSet::new();
        for name in all().flat_map(Function::names) {
            assert!(taken.insert(name.to_uppercase()), "{name}");
        }
    }

    #[test]
    fn arity_follows_the_signature() {
        for (name, min, max) in [
            ("PI", 0, Some(0)),
            ("NOW", 0, Some(2)),
            ("CONTAINS", 2, Some(3)),
            ("DateTimeFromParts", 3, Some(7)),
            ("CONCAT", 2, None),
        ] {
            assert_eq!(lookup(name).unwrap().arity, Arity { min, max }, "{name}");
        }
    }

    #[test]
    fn awkward_arguments_cause_no_panic_and_only_marked_functions_vary() {
        let mut awkward = values(
            r#"null, true, 0, -1, 2, 0.5, 1e308, 9223372036854775807, -9223372036854775808, "",
            "é😀", "yyyy", "ns", "dd", "9999-12-31T23:59:59.9999999Z", "0001-01-01", [], [1, "a"], {}"#,
        );
        awkward.extend([Value::Undefined, f64::NAN.into(), f64::INFINITY.into()]);
        let (early, late) = (CallContext::new(0, &|| false), CallContext::new(1 << 50, &|| false));
        let mut random = fastrand::Rng::with_seed(1);
        for function in all() {
            for _ in 0..2000 {
                let count = random.usize(0..=function.arity.max.unwrap_or(3) + 1);
                let args: Vec<_> =
                    (0..count).map(|_| random.choice(&awkward).unwrap().clone()).collect();
                let varies = (function.call)(&args, &early) != (function.call)(&args, &late);
                assert!(!(varies && function.deterministic), "{}{args:?}", function.name);
            }
        }
    }
}
