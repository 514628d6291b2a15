//! Binds calls of built-in functions, aggregates and UDFs, and subqueries that stand for a value.

use std::mem;

use cosmolite_model::Text;
use cosmolite_model::limits::QUERY_UDFS_MAX;

use super::{Aggregates, Binder, Clause, FULL_TEXT_SCORE, Origin};
use crate::functions::{self, Arity};
use crate::program::{Aggregate, AggregateKind, Expr};
use crate::syntax::{self, Name, Span, SubqueryKind};

const NESTED_AGGREGATE: &str =
    "Cannot perform an aggregate function on an expression containing an aggregate or a subquery.";
const GROUPED_AGGREGATE: &str =
    "Cannot use an aggregate or a subquery in an expression of the GROUP BY clause.";

impl Binder<'_> {
    pub(super) fn call(&mut self, name: &Name, arguments: &[syntax::Expr], span: Span) -> Expr {
        if let Some(kind) = AggregateKind::named(&name.node) {
            return match arguments {
                [argument] => self.aggregate(kind, argument, span),
                _ => self.wrong_arity(name, Arity { min: 1, max: Some(1) }, span),
            };
        }
        if name.node.eq_ignore_ascii_case("IIF") {
            return match arguments {
                [test, then, otherwise] => {
                    Expr::Conditional(self.operands([test, then, otherwise]))
                }
                _ => self.wrong_arity(name, Arity { min: 3, max: Some(3) }, span),
            };
        }
        let bound = self.exprs(arguments);
        match functions::lookup(&name.node) {
            Some(function) if function.arity.accepts(bound.len()) => {
                self.with_policy(function, bound, arguments)
            }
            Some(function) => self.wrong_arity(name, function.arity, span),
            None if name.node.eq_ignore_ascii_case(FULL_TEXT_SCORE) => {
                let message =
                    "The FullTextScore function is only allowed in the ORDER BY RANK clause.";
                self.fault(span, 2240, message)
            }
            None => {
                let message =
                    format!("'{}' is not a recognized built-in function name.", name.node);
                self.fault(name.span, 2005, message)
            }
        }
    }

    fn wrong_arity(&mut self, name: &Name, Arity { min, max }: Arity, span: Span) -> Expr {
        let count = match max {
            None => format!("at least {min}"),
            Some(max) if max == min => min.to_string(),
            Some(max) => format!("{min} to {max}"),
        };
        self.fault(span, 2050, format!("The {} function requires {count} argument(s).", name.node))
    }

    fn aggregate(&mut self, kind: AggregateKind, argument: &syntax::Expr, span: Span) -> Expr {
        let first_use = self.ungrouped.len();
        let place = mem::replace(&mut self.aggregates, Aggregates::Nested(span));
        let argument = self.expr(argument);
        self.aggregates = place;
        self.ungrouped.truncate(first_use);
        let slot = self.new_slot(Origin::Unknown);
        match &mut self.aggregates {
            Aggregates::Collected(aggregates) => {
                aggregates.push(Aggregate { kind, argument, slot });
                Expr::slot(slot)
            }
            &mut Aggregates::Nested(outer) => self.fault(outer, 2101, NESTED_AGGREGATE),
            Aggregates::Misplaced(Clause::Where) => {
                self.fault(span, 2104, "Aggregates are not allowed in the WHERE clause.")
            }
            Aggregates::Misplaced(Clause::GroupBy) => self.fault(span, 2111, GROUPED_AGGREGATE),
            // The key is refused for being no path.
            Aggregates::Misplaced(Clause::OrderBy) => Expr::UNDEFINED,
        }
    }

    pub(super) fn udf(&mut self, name: &Text, arguments: &[syntax::Expr], span: Span) -> Expr {
        if !self.udfs.contains(name) {
            if self.udfs.len() == QUERY_UDFS_MAX {
                let message = format!(
                    "The SQL query exceeded the maximum number of user defined function calls. \
                     The allowed limit is {QUERY_UDFS_MAX}."
                );
                return self.fault(span, 3005, message);
            }
            self.udfs.push(name.clone());
        }
        Expr::Udf(name.clone(), self.exprs(arguments))
    }

    pub(super) fn subquery_value(
        &mut self,
        kind: SubqueryKind,
        query: &syntax::Select,
        span: Span,
    ) -> Expr {
        match self.aggregates {
            // Only an aggregate over the container is split among partitions.
            Aggregates::Nested(outer) if !self.is_correlated => {
                return self.fault(outer, 2101, NESTED_AGGREGATE);
            }
            Aggregates::Misplaced(Clause::GroupBy) => {
                return self.fault(span, 2111, GROUPED_AGGREGATE);
            }
            _ => {}
        }
        let select = self.subquery(query, false);
        if kind == SubqueryKind::Scalar && !select.has_one_row_at_most() {
            let message =
                "The cardinality of a scalar subquery result set cannot be greater than one.";
            return self.fault(query.spans.whole, 2201, message);
        }
        Expr::Subquery(kind, select)
    }
}
