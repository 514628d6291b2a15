//! Runs a program, one page at a time.

mod aggregate;
mod collector;
mod combined;
mod cursor;
mod documents;
mod evaluator;
mod loops;
mod operators;
mod order;
mod output;
mod page;
mod pager;
mod ranked;
mod streamed;

pub(crate) use evaluator::{Evaluator, evaluate_constant};
pub use order::Position;
pub(crate) use page::run;
pub use page::{Page, PageRequest, Work};
