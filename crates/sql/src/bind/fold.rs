//! Does at compile time what does not depend on the row.

use std::slice;

use cosmolite_model::Value;

use super::Binder;
use crate::datum::Size;
use crate::eval::evaluate_constant;
use crate::limits::COUNTED_BYTES_MAX;
use crate::memory::{heap_bytes, own_bytes};
use crate::program::Expr;
use crate::syntax::{BinaryOp, Comparison, Connective, Span};

/// The index keys that are made of a parameter take several times the memory of its JSON.
const PARAMETER_WEIGHT: usize = 6;
/// Past this much memory, calls and concatenations are left for the run, which has a deadline.
const FOLDED_BYTES_MAX: usize = 16 << 20;
/// Compiling has no deadline, so it makes only a few small searches, as of a list for some values.
const SEARCHES_MAX: usize = 16;
const SEARCHED_BYTES_MAX: usize = 1024;

impl Binder<'_> {
    /// Evaluates an expression whose operands are constants. One that fails is left for the run,
    /// which may never reach it.
    pub(super) fn fold(&mut self, expr: Expr, span: Span) -> Expr {
        let may_grow = matches!(expr, Expr::Call(..) | Expr::Binary(BinaryOp::Concat, _));
        if self.is_over_budget() || (may_grow && self.reserved_bytes > FOLDED_BYTES_MAX) {
            return expr;
        }
        let Some(operand_bytes) = constant_operand_bytes(&expr) else { return expr };
        if !self.reserve(operand_bytes, span) {
            return expr;
        }
        let searches = &self.folded_searches;
        let should_stop = || {
            operand_bytes > SEARCHED_BYTES_MAX
                || searches.replace(searches.get() + 1) >= SEARCHES_MAX
        };
        let Ok(value) = evaluate_constant(&expr, &should_stop) else { return expr };
        // The operands of a literal are its parts, and are counted already.
        self.reserve(if may_grow { heap_bytes(&value) } else { own_bytes(&value) }, span);
        Expr::Constant(value)
    }

    /// A use of a parameter is a few bytes of text, however much is built from its value.
    pub(super) fn parameter(&mut self, name: &str, span: Span) -> Expr {
        let value = self.spec.parameters.get(name).filter(|_| !self.is_over_budget());
        let bytes = |value| PARAMETER_WEIGHT * Size::of(value).bytes;
        let value = value.filter(|value| self.reserve(bytes(value), span));
        Expr::Constant(value.cloned().unwrap_or_default())
    }

    fn is_over_budget(&self) -> bool {
        self.reserved_bytes > COUNTED_BYTES_MAX
    }

    /// Counts memory that compiling takes beyond the size of the text. Past the limit it records a
    /// fault and gives `false`.
    pub(super) fn reserve(&mut self, bytes: usize, span: Span) -> bool {
        if self.is_over_budget() {
            return false;
        }
        self.reserved_bytes = self.reserved_bytes.saturating_add(bytes);
        if self.is_over_budget() {
            self.fault(span, 3010, "The query takes too much memory to compile.");
        }
        !self.is_over_budget()
    }
}

/// `None` unless the expression is a quick and pure function of constants.
fn constant_operand_bytes(expr: &Expr) -> Option<usize> {
    fn bytes<'a>(operands: impl IntoIterator<Item = &'a Expr, IntoIter: Clone>) -> Option<usize> {
        let constants = operands.into_iter().map(Expr::as_constant);
        let all_constant = constants.clone().all(|constant| constant.is_some());
        all_constant.then(|| constants.flatten().map(|value| Size::of(value).bytes).sum())
    }
    match expr {
        Expr::Access(only, _) | Expr::Unary(_, only) | Expr::InSet(only, _) => {
            bytes(slice::from_ref(&**only))
        }
        Expr::Array(list) | Expr::Chain(_, list) => bytes(list),
        Expr::Call(function, list) if function.0.deterministic && !function.0.group.is_slow() => {
            bytes(list)
        }
        Expr::Object(members) => bytes(members.iter().map(|(_, value)| value)),
        Expr::Binary(_, pair) => bytes(&**pair),
        Expr::Conditional(three) | Expr::Between(three) => bytes(&**three),
        _ => None,
    }
}

/// `operand IN (list)`, as a search if the list allows it.
pub(super) fn membership(operand: Expr, list: Vec<Expr>) -> Expr {
    match list.iter().map(set_member).collect() {
        Some(values) => in_set(operand, values),
        None => Expr::In(Box::new(operand), list),
    }
}

/// Turns `a = 1 OR a = 2` into `a IN (1, 2)`, so that a long chain reads `a` once.
pub(super) fn chain(connective: Connective, terms: Vec<Expr>) -> Expr {
    if connective == Connective::And {
        return Expr::Chain(connective, terms);
    }
    let mut sets: Vec<(Expr, Vec<Value>)> = Vec::new();
    let mut others = Vec::new();
    for term in terms {
        match (equality(&term), sets.last_mut()) {
            (Some((path, value)), Some((last, values))) if last == path => values.push(value),
            (Some((path, value)), _) => sets.push((path.clone(), vec![value])),
            (None, _) => others.push(term),
        }
    }
    let sets = sets.into_iter().map(|(path, values)| in_set(path, values));
    Expr::Chain(connective, sets.chain(others).collect())
}

fn equality(term: &Expr) -> Option<(&Expr, Value)> {
    let Expr::Binary(BinaryOp::Compare(Comparison::Equal), pair) = term else { return None };
    match &**pair {
        [path @ Expr::Path(..), other] | [other, path @ Expr::Path(..)] => {
            Some((path, set_member(other)?))
        }
        _ => None,
    }
}

/// Undefined and NaN do not equal themselves, so a search would misjudge them.
fn set_member(expr: &Expr) -> Option<Value> {
    let is_ordinary =
        |value: &&Value| value.is_defined() && !value.as_f64().is_some_and(f64::is_nan);
    expr.as_constant().filter(is_ordinary).cloned()
}

fn in_set(operand: Expr, mut values: Vec<Value>) -> Expr {
    values.sort_unstable();
    values.dedup();
    Expr::InSet(Box::new(operand), values)
}
