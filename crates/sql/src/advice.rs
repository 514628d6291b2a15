//! The rules of the service's query advisor. They look at the text, and not at the indexes.

use cosmolite_model::Value;

use crate::Query;
use crate::syntax::{BinaryOp, Expr, ExprKind, Select};

/// One way in which a query could be written to cost less.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Advice {
    /// The service's name for the rule. SDKs have their own text for each.
    pub id: &'static str,
    pub text: &'static str,
}

struct Rule(&'static str, &'static str, fn(&Select) -> bool);

const RULES: [Rule; 10] = [
    Rule("QA1000", "EXISTS with a subquery can replace a partial ARRAY_CONTAINS.", |it| {
        filters_by(it, |kind| has_true_option(kind, "ARRAY_CONTAINS"))
    }),
    Rule("QA1001", "EXISTS with a subquery can replace DISTINCT over a JOIN.", |it| {
        it.distinct && it.sources.len() > 1
    }),
    Rule("QA1002", "STARTSWITH reads less of an index than CONTAINS does.", |it| {
        filters_by(it, |kind| calls(kind, "CONTAINS"))
    }),
    Rule("QA1003", "To ignore case, search a computed property that holds the LOWER text.", |it| {
        let functions = ["STARTSWITH", "StringEquals"];
        filters_by(it, |kind| functions.iter().any(|name| has_true_option(kind, name)))
    }),
    Rule("QA1004", "Use STARTSWITH on a computed property that holds the REVERSE text.", |it| {
        filters_by(it, |kind| has_true_option(kind, "ENDSWITH"))
    }),
    Rule("QA1005", "Group by a computed property, and not by an expression.", |it| {
        it.group_by.iter().any(|key| key.contains(&is_computation))
    }),
    Rule("QA1006", "No index serves UPPER or LOWER. Index a computed property for it.", |it| {
        filters_by(it, compares_changed_case)
    }),
    Rule("QA1007", "An index can serve GetCurrentDateTimeStatic in a filter.", |it| {
        filters_by(it, |kind| calls(kind, "GetCurrentDateTime"))
    }),
    Rule("QA1008", "An index can serve GetCurrentTicksStatic in a filter.", |it| {
        filters_by(it, |kind| calls(kind, "GetCurrentTicks"))
    }),
    Rule("QA1009", "An index can serve GetCurrentTimestampStatic in a filter.", |it| {
        filters_by(it, |kind| calls(kind, "GetCurrentTimestamp"))
    }),
];

impl Query {
    pub fn advice(&self) -> Vec<Advice> {
        let broken = RULES.iter().filter(|Rule(.., applies)| applies(&self.syntax));
        broken.map(|&Rule(id, text, _)| Advice { id, text }).collect()
    }
}

fn filters_by(select: &Select, test: impl Fn(&ExprKind) -> bool) -> bool {
    select.filter.as_ref().is_some_and(|filter| filter.contains(&test))
}

fn calls(kind: &ExprKind, function: &str) -> bool {
    matches!(kind, ExprKind::Call(name, _) if name.node.eq_ignore_ascii_case(function))
}

/// Whether it calls the function with `true` for its third argument.
fn has_true_option(kind: &ExprKind, function: &str) -> bool {
    let is_true = |option: &Expr| *option.kind == ExprKind::Literal(Value::Bool(true));
    calls(kind, function)
        && matches!(kind, ExprKind::Call(_, arguments) if arguments.get(2).is_some_and(is_true))
}

fn is_computation(kind: &ExprKind) -> bool {
    matches!(kind, ExprKind::Call(..) | ExprKind::Binary(..) | ExprKind::Conditional { .. })
}

fn compares_changed_case(kind: &ExprKind) -> bool {
    let ExprKind::Binary(BinaryOp::Compare(_), left, right) = kind else { return false };
    let reads_item =
        |side: &Expr| side.contains(&|kind: &ExprKind| matches!(kind, ExprKind::Name(_)));
    let changes_case = |side: &Expr| calls(&side.kind, "UPPER") || calls(&side.kind, "LOWER");
    [left, right].into_iter().any(|side| changes_case(side) && reads_item(side))
}
