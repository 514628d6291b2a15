//! Binds expressions.

use std::mem;

use cosmolite_model::{Text, Value};

use super::{Binder, Use, fold};
use crate::like::LikePattern;
use crate::path::Step;
use crate::program::{Expr, INPUT, Pattern};
use crate::syntax::{self, BinaryOp, Dialect, ExprKind, Projection, Span, UnaryOp};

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

    pub(super) fn operands<const N: usize>(
        &mut self,
        operands: [&syntax::Expr; N],
    ) -> Box<[Expr; N]> {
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
}
