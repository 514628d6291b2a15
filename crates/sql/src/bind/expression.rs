//! Binds expressions.

use std::mem;

use cosmolite_model::limits::QUERY_UDFS_MAX;
use cosmolite_model::{Text, Value};

use super::{Aggregates, Binder, Clause, FULL_TEXT_SCORE, Origin, Use, fold};
use crate::functions::Arity;
use crate::like::LikePattern;
use crate::path::Step;
use crate::program::{Aggregate, AggregateKind, Expr, INPUT, Pattern};
use crate::syntax::{BinaryOp, Dialect, ExprKind, Name, Projection, Span, SubqueryKind, UnaryOp};
use crate::{functions, syntax};

const NESTED_AGGREGATE: &str =
    "Cannot perform an aggregate function on an expression containing an aggregate or a subquery.";
const GROUPED_AGGREGATE: &str =
    "Cannot use an aggregate or a subquery in an expression of the GROUP BY clause.";

impl Binder<'_> {
    pub(super) fn expr(&mut self, expr: &syntax::Expr) -> Expr {
        let first_use = self.ungrouped.len();
        let bound = self.unfolded(expr);
        if self.group_keys.contains(&bound) {
            self.ungrouped.truncate(first_use);
        }
        self.fold(bound, expr.span)
    }

    pub(super) fn exprs(&mut self, exprs: &[syntax::Expr]) -> Vec<Expr> {
        let mut bound = Vec::with_capacity(exprs.len());
        for expr in exprs {
            bound.push(self.expr(expr));
        }
        bound
    }

    fn operands<const N: usize>(&mut self, operands: [&syntax::Expr; N]) -> Box<[Expr; N]> {
        let mut bound = Box::new([Expr::UNDEFINED; N]);
        for (place, operand) in bound.iter_mut().zip(operands) {
            *place = self.expr(operand);
        }
        bound
    }

    fn unfolded(&mut self, expr: &syntax::Expr) -> Expr {
        let span = expr.span;
        match &*expr.kind {
            ExprKind::Literal(value) => Expr::Constant(value.clone()),
            ExprKind::Parameter(name) => self.parameter(name, span),
            ExprKind::Name(name) => self.variable(name, span),
            ExprKind::Array(elements) => Expr::Array(self.exprs(elements)),
            ExprKind::Object(members) => self
                .object(members.iter().map(|(name, value)| (name.node.clone(), name.span, value))),
            ExprKind::Member(base, name) => self.step(base, Step::Member(name.clone()), span),
            ExprKind::Index(base, index) => self.index(base, index, span),
            ExprKind::Unary(op, operand) => Expr::Unary(*op, Box::new(self.expr(operand))),
            ExprKind::Binary(op, left, right) => Expr::Binary(*op, self.operands([left, right])),
            ExprKind::Run(first, rest) => self.run(first, rest),
            ExprKind::Chain(connective, terms) => fold::chain(*connective, self.exprs(terms)),
            ExprKind::Conditional { condition, then, otherwise } => {
                Expr::Conditional(self.operands([condition, then, otherwise]))
            }
            ExprKind::In { negated, operand, list } => {
                let test = fold::membership(self.expr(operand), self.exprs(list));
                self.negate_if(*negated, test, span)
            }
            ExprKind::Between { negated, operand, low, high } => {
                let test = Expr::Between(self.operands([operand, low, high]));
                self.negate_if(*negated, test, span)
            }
            ExprKind::Like { negated, operand, pattern, escape } => {
                let test = self.like(operand, pattern, escape.as_ref());
                self.negate_if(*negated, test, span)
            }
            ExprKind::Call(name, arguments) => self.call(name, arguments, span),
            ExprKind::Udf(name, arguments) => self.udf(name, arguments, span),
            ExprKind::Subquery(kind, query) => self.subquery_value(*kind, query, span),
        }
    }

    fn run(&mut self, first: &syntax::Expr, rest: &[(BinaryOp, syntax::Expr)]) -> Expr {
        let first = Box::new(self.expr(first));
        Expr::Run(first, rest.iter().map(|(op, next)| (*op, self.expr(next))).collect())
    }

    fn negate_if(&mut self, negated: bool, test: Expr, span: Span) -> Expr {
        if negated { Expr::Unary(UnaryOp::Not, Box::new(self.fold(test, span))) } else { test }
    }

    fn variable(&mut self, name: &Text, span: Span) -> Expr {
        let Some(variable) = self.variables.iter().rposition(|(known, _)| known == name) else {
            return self.fault(span, 2001, format!("Identifier '{name}' could not be resolved."));
        };
        self.ungrouped.push(Use { variable, span });
        Expr::slot(self.variables[variable].1)
    }

    fn index(&mut self, base: &syntax::Expr, index: &syntax::Expr, span: Span) -> Expr {
        match self.expr(index).as_constant().map(Step::from_index) {
            Some(Some(step)) => self.step(base, step, span),
            Some(None) => {
                self.expr(base);
                Expr::UNDEFINED
            }
            None => {
                let message = "The specified query includes 'member indexer' which is currently \
                               not supported.";
                self.fault(span, 2990, message)
            }
        }
    }

    fn step(&mut self, base: &syntax::Expr, step: Step, span: Span) -> Expr {
        let bound = self.expr(base);
        // A fault about this use should quote the whole path.
        if let Some(used) = self.ungrouped.last_mut().filter(|used| used.span == base.span) {
            used.span = span;
        }
        self.access(bound, step, span)
    }

    pub(super) fn access(&mut self, base: Expr, step: Step, span: Span) -> Expr {
        if let Step::Member(name) = &step
            && !self.in_computed_property
            && let Some(definition) = self.schema.computed_property(name)
            && self.origin(&base).is_document()
        {
            return self.computed_property(name, definition, span);
        }
        match base {
            Expr::Path(slot, mut steps) => {
                steps.push(step);
                Expr::Path(slot, steps)
            }
            other => Expr::Access(Box::new(other), step),
        }
    }

    /// Binds the definition in a scope of its own, where its one source is the document.
    fn computed_property(&mut self, name: &Text, definition: &str, span: Span) -> Expr {
        // Each use gets a copy of the definition, which is larger as a tree than as text.
        if !self.reserve(definition.len() * size_of::<Expr>(), span) {
            return Expr::UNDEFINED;
        }
        let query = syntax::parse(definition, Dialect::Stored).ok();
        let parts = query.as_ref().map(|query| (&query.projection.node, &query.sources[..]));
        let Some((Projection::Value(value), [source])) = parts else {
            return self.fault(span, 2001, format!("The computed property '{name}' is invalid."));
        };
        let scope = vec![(source.name().cloned().unwrap_or_default(), INPUT)];
        let outer_scope = mem::replace(&mut self.variables, scope);
        let (first_use, first_fault) = (self.ungrouped.len(), self.faults.len());
        self.in_computed_property = true;
        let value = self.expr(value);
        self.in_computed_property = false;
        self.ungrouped.truncate(first_use);
        self.variables = outer_scope;
        self.faults[first_fault..].iter_mut().for_each(|fault| fault.span = Some(span));
        Expr::Computed(name.clone(), Box::new(value))
    }

    fn like(
        &mut self,
        operand: &syntax::Expr,
        pattern: &syntax::Expr,
        escape: Option<&syntax::Expr>,
    ) -> Expr {
        let operand = Box::new(self.expr(operand));
        let escape = escape.and_then(|escape| self.escape_character(escape));
        let pattern = match self.expr(pattern) {
            Expr::Constant(Value::String(text))
                if self.reserve(LikePattern::size_bytes(&text), pattern.span) =>
            {
                Pattern::Fixed(LikePattern::new(&text, escape))
            }
            other => Pattern::PerRow(Box::new(other), escape),
        };
        self.has_slow_calls |= !matches!(&pattern, Pattern::Fixed(fixed) if fixed.is_cheap());
        Expr::Like(operand, pattern)
    }

    fn escape_character(&mut self, escape: &syntax::Expr) -> Option<char> {
        let bound = self.expr(escape);
        let text = bound.as_constant().and_then(Value::as_str).unwrap_or_default();
        let character = text.parse().ok();
        if character.is_none() {
            let message =
                format!("The invalid escape character '{text}' was specified in a LIKE predicate.");
            self.fault(escape.span, 2207, message);
        }
        character
    }

    fn call(&mut self, name: &Name, arguments: &[syntax::Expr], span: Span) -> Expr {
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

    fn udf(&mut self, name: &Text, arguments: &[syntax::Expr], span: Span) -> Expr {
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

    fn subquery_value(&mut self, kind: SubqueryKind, query: &syntax::Select, span: Span) -> Expr {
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
