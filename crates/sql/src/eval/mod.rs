//! Evaluates expressions and subqueries for one document, and gathers matches into rows.

mod aggregate;
mod collector;
mod evaluator;
mod expression;
mod loops;
mod operators;
mod output;
mod row;

pub(crate) use collector::{CollectedRow, Collector};
pub(crate) use evaluator::{Evaluator, evaluate_constant};
pub(crate) use loops::Matches;
pub(crate) use output::{is_finite, row_too_large, write_datum};
