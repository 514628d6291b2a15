//! Parses expressions by precedence climbing (a Pratt parser).
//!
//! `above(level)` parses an operand, then takes in every operator that binds tighter than `level`.
//! It parses an operator's right side above that operator's own level, so the next operator of the
//! same level is left for the loop, which makes operators associate to the left.

use super::lexer::{Keyword, Kind};
use super::parser::Parser;
use super::{BinaryOp, Connective, Dialect, Expr, ExprKind, Span};
use crate::error::{Fault, QueryError, Result};
use crate::limits::NESTING_LEVELS_MAX;

/// A chain of operators nests up to this height, so that a group key can match its start.
const NESTED_CHAIN_HEIGHT_MAX: usize = 32;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    None,
    Conditional,
    Coalesce,
    Or,
    And,
    Membership,
    Comparison,
    Shift,
    Concat,
    Sum,
    Product,
    Unary,
}

impl Level {
    fn of_infix(kind: Kind) -> Self {
        use {BinaryOp as Op, Keyword as Word};
        match kind {
            Kind::Mark(b'?') => Self::Conditional,
            Kind::Keyword(Word::Or) => Self::Or,
            Kind::Keyword(Word::And) => Self::And,
            Kind::Keyword(Word::Not | Word::In | Word::Between | Word::Like) => Self::Membership,
            Kind::Operator(op) => match op {
                Op::Coalesce => Self::Coalesce,
                Op::Compare(_) => Self::Comparison,
                Op::ShiftLeft | Op::ShiftRight | Op::ShiftRightUnsigned => Self::Shift,
                Op::Concat => Self::Concat,
                Op::Add | Op::Subtract | Op::BitAnd | Op::BitXor | Op::BitOr => Self::Sum,
                Op::Multiply | Op::Divide | Op::Remainder => Self::Product,
            },
            _ => Self::None,
        }
    }
}

pub(super) fn too_deep(span: Span, limit: usize, of: &str) -> QueryError {
    let message = format!("The SQL query exceeded the maximum of {limit} nested {of}.");
    Fault::at(span, 3010, message).into()
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.above(Level::None)
    }

    pub(super) fn above(&mut self, level: Level) -> Result<Expr> {
        self.nested(|parser| {
            let first = parser.operand()?;
            parser.operators(first, level)
        })
    }

    /// Every recursion of the parser passes through here.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == NESTING_LEVELS_MAX {
            return Err(too_deep(self.peek().span, NESTING_LEVELS_MAX, "expressions"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// The expression that began at `start` and has just ended.
    pub(super) fn node(&self, start: Span, kind: ExprKind) -> Result<Expr> {
        let mut height = 1;
        kind.for_each_child(|child| height = height.max(child.height + 1));
        Self::within_limit(Expr { kind: Box::new(kind), span: self.since(start), height })
    }

    fn within_limit(expr: Expr) -> Result<Expr> {
        if expr.height > NESTING_LEVELS_MAX {
            return Err(too_deep(expr.span, NESTING_LEVELS_MAX, "expressions"));
        }
        Ok(expr)
    }

    pub(super) fn operators(&mut self, mut left: Expr, above: Level) -> Result<Expr> {
        loop {
            let level = Level::of_infix(self.peek().kind);
            left = match self.peek().kind {
                _ if level <= above => return Ok(left),
                Kind::Operator(op) => self.binary(left, op, level),
                Kind::Keyword(Keyword::And) => self.link(left, Connective::And, level),
                Kind::Keyword(Keyword::Or) => self.link(left, Connective::Or, level),
                Kind::Mark(_) => self.conditional(left),
                _ => self.membership(left),
            }?;
        }
    }

    fn binary(&mut self, mut left: Expr, op: BinaryOp, level: Level) -> Result<Expr> {
        self.advance();
        let right = self.above(level)?;
        let is_alike = |earlier: BinaryOp| Level::of_infix(Kind::Operator(earlier)) == level;
        match &mut *left.kind {
            ExprKind::Run(_, rest) if is_alike(rest[0].0) => {
                left.height = left.height.max(right.height + 1);
                left.span = self.since(left.span);
                rest.push((op, right));
                Self::within_limit(left)
            }
            ExprKind::Binary(earlier, ..)
                if is_alike(*earlier) && left.height >= NESTED_CHAIN_HEIGHT_MAX =>
            {
                self.node(left.span, ExprKind::Run(left, vec![(op, right)]))
            }
            _ => self.node(left.span, ExprKind::Binary(op, left, right)),
        }
    }

    /// Adds a term to the chain on the left, or starts a chain.
    fn link(&mut self, mut left: Expr, connective: Connective, level: Level) -> Result<Expr> {
        self.advance();
        let term = self.above(level)?;
        match &mut *left.kind {
            ExprKind::Chain(same, terms) if *same == connective => {
                left.height = left.height.max(term.height + 1);
                left.span = self.since(left.span);
                terms.push(term);
                Self::within_limit(left)
            }
            _ => self.node(left.span, ExprKind::Chain(connective, vec![left, term])),
        }
    }

    fn conditional(&mut self, condition: Expr) -> Result<Expr> {
        self.advance();
        let then = self.expression()?;
        self.expect(b':')?;
        let otherwise = self.expression()?;
        self.node(condition.span, ExprKind::Conditional { condition, then, otherwise })
    }

    fn membership(&mut self, operand: Expr) -> Result<Expr> {
        let start = operand.span;
        let negated = self.eat(Keyword::Not);
        let kind = if self.eat(Keyword::In) {
            self.expect(b'(')?;
            let list = self.separated(b',', Self::expression)?;
            self.expect(b')')?;
            ExprKind::In { negated, operand, list }
        } else if self.eat(Keyword::Between) {
            let low = self.above(Level::Membership)?;
            self.expect(Keyword::And)?;
            let high = self.above(Level::Membership)?;
            // The service wants parentheses around a `BETWEEN` that a connective follows.
            let chains = matches!(self.peek().kind, Kind::Keyword(Keyword::And | Keyword::Or));
            if chains && self.dialect == Dialect::Strict {
                return Err(self.unexpected());
            }
            ExprKind::Between { negated, operand, low, high }
        } else {
            self.expect(Keyword::Like)?;
            let pattern = self.above(Level::Membership)?;
            let escape = self.after(Keyword::Escape, Self::escape)?;
            ExprKind::Like { negated, operand, pattern, escape }
        };
        self.node(start, kind)
    }

    fn escape(&mut self) -> Result<Expr> {
        if self.peek().kind != Kind::String && self.dialect == Dialect::Strict {
            return Err(self.unexpected());
        }
        self.primary()
    }
}
