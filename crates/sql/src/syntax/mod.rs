//! Query text to a syntax tree and back. Nothing here knows what a name means.

mod ast;
mod expression;
mod lexer;
mod literals;
mod operand;
mod parser;
mod printer;
mod tests;

pub(crate) use crate::error::Span;
pub(crate) use ast::*;
pub(crate) use lexer::parameter_len;
pub(crate) use literals::without_literals;
pub(crate) use parser::{Dialect, parse};
