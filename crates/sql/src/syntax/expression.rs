//! Parses expressions by precedence climbing (a Pratt parser).
//!
//! `above(level)` parses an operand, then takes in every operator that binds tighter than `level`.
//! It parses an operator's right side above that operator's own level, so the next operator of the
//! same level is left for the loop, which makes operators associate to the left.

use cosmolite_model::{Text, Value};

use super::lexer::{self, Keyword, Kind};
use super::parser::Parser;
use super::{BinaryOp, Connective, Dialect, Expr, ExprKind, Name, Span, SubqueryKind, UnaryOp};
use crate::error::{Fault, QueryError, Result};
use crate::limits::{NESTING_LEVELS_MAX, OPEN_PARENTHESES_MAX};

/// A chain of operators nests up to this height, so that a group key can match its start.
const NESTED_CHAIN_HEIGHT_MAX: usize = 32;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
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

fn too_deep(span: Span, limit: usize, of: &str) -> QueryError {
    let message = format!("The SQL query exceeded the maximum of {limit} nested {of}.");
    Fault::at(span, 3010, message).into()
}

/// Operators.
impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.above(Level::None)
    }

    fn above(&mut self, level: Level) -> Result<Expr> {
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

    fn operators(&mut self, mut left: Expr, above: Level) -> Result<Expr> {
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

/// Operands.
impl Parser<'_> {
    fn operand(&mut self) -> Result<Expr> {
        let op = match self.peek().kind {
            // Unlike SQL's, it binds as tightly as a sign: `NOT a = b` is `(NOT a) = b`.
            Kind::Keyword(Keyword::Not) => UnaryOp::Not,
            Kind::Operator(BinaryOp::Subtract) if !self.at_negative_number() => UnaryOp::Minus,
            Kind::Operator(BinaryOp::Add) => UnaryOp::Plus,
            Kind::Mark(b'~') => UnaryOp::BitNot,
            _ if self.at_parenthesis() => return self.parenthesized(),
            _ => return self.primary().and_then(|base| self.accessors(base)),
        };
        let start = self.advance().span;
        let operand = self.above(Level::Unary)?;
        self.node(start, ExprKind::Unary(op, operand))
    }

    fn at_negative_number(&self) -> bool {
        self.ahead(1).kind == Kind::Number && self.ahead(1).span.start == self.peek().span.end
    }

    fn at_parenthesis(&self) -> bool {
        self.peek().kind == b'('.into() && self.ahead(1).kind != Keyword::Select.into()
    }

    /// Takes a whole run of opening parentheses without recursion, since LINQ writes a chain as
    /// `(((a OR b) OR c) OR d)`.
    fn parenthesized(&mut self) -> Result<Expr> {
        let mut opened = Vec::new();
        while self.at_parenthesis() {
            if self.open_parentheses == OPEN_PARENTHESES_MAX {
                return Err(too_deep(self.peek().span, OPEN_PARENTHESES_MAX, "parentheses"));
            }
            self.open_parentheses += 1;
            opened.push(self.advance().span);
        }
        let mut inner = self.operand()?;
        while let Some(start) = opened.pop() {
            inner = self.operators(inner, Level::None)?;
            self.expect(b')')?;
            self.open_parentheses -= 1;
            inner.span = self.since(start);
            inner = self.accessors(inner)?;
        }
        Ok(inner)
    }

    /// Any number of `.name` and `[index]`.
    pub(super) fn accessors(&mut self, mut base: Expr) -> Result<Expr> {
        loop {
            let start = base.span;
            let kind = if self.eat(b'.') {
                ExprKind::Member(base, self.name()?.node)
            } else if self.eat(b'[') {
                let index = self.expression()?;
                self.expect(b']')?;
                ExprKind::Index(base, index)
            } else {
                return Ok(base);
            };
            base = self.node(start, kind)?;
        }
    }

    pub(super) fn primary(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let calls = self.ahead(1).kind == b'('.into();
        if let Some(kind) = self.subquery_keyword() {
            self.advance();
            return self.subquery(kind, start);
        }
        let kind = match self.peek().kind {
            Kind::Mark(b'(') => return self.subquery(SubqueryKind::Scalar, start),
            Kind::Mark(b'[') => self.enclosed(*b"[]", Self::expression).map(ExprKind::Array),
            Kind::Mark(b'{') => self.enclosed(*b"{}", Self::member).map(ExprKind::Object),
            Kind::Name | Kind::Keyword(Keyword::Left | Keyword::Right) if calls => self.call(),
            Kind::Keyword(Keyword::Udf) => self.udf(),
            _ => self.leaf(),
        }?;
        self.node(start, kind)
    }

    /// `FIRST` and `LAST` are not reserved: they are keywords only before a subquery.
    fn subquery_keyword(&self) -> Option<SubqueryKind> {
        let is_word = |word: &str| {
            self.ahead(1).kind == b'('.into()
                && self.ahead(2).kind == Keyword::Select.into()
                && self.peek().span.of(self.text).eq_ignore_ascii_case(word)
        };
        match self.peek().kind {
            Kind::Keyword(Keyword::Exists) => Some(SubqueryKind::Exists),
            Kind::Keyword(Keyword::Array) => Some(SubqueryKind::Array),
            Kind::Name if is_word("FIRST") => Some(SubqueryKind::First),
            Kind::Name if is_word("LAST") => Some(SubqueryKind::Last),
            _ => None,
        }
    }

    fn leaf(&mut self) -> Result<ExprKind> {
        let text = self.peek().span.of(self.text);
        let kind = match self.peek().kind {
            Kind::Number | Kind::Operator(BinaryOp::Subtract) => return self.number(),
            Kind::String => return Ok(ExprKind::Literal(Value::String(self.string()?))),
            Kind::Keyword(Keyword::True) => ExprKind::Literal(true.into()),
            Kind::Keyword(Keyword::False) => ExprKind::Literal(false.into()),
            Kind::Keyword(Keyword::Null) => ExprKind::Literal(Value::Null),
            Kind::Keyword(Keyword::Undefined) => ExprKind::Literal(Value::Undefined),
            Kind::Name if text == "NaN" => ExprKind::Literal(f64::NAN.into()),
            Kind::Name if text == "Infinity" => ExprKind::Literal(f64::INFINITY.into()),
            Kind::Name => ExprKind::Name(text.into()),
            Kind::Parameter => ExprKind::Parameter(text.into()),
            _ => return Err(self.unexpected()),
        };
        self.advance();
        Ok(kind)
    }

    /// The sign is part of the literal, so that the least 64-bit integer stays exact.
    fn number(&mut self) -> Result<ExprKind> {
        let start = self.peek().span;
        self.eat(Kind::Operator(BinaryOp::Subtract));
        self.expect(Kind::Number)?;
        let span = self.since(start);
        let literal = span.of(self.text);
        let number = lexer::number_value(literal).ok_or_else(|| {
            Fault::at(span, 1011, format!("Syntax error, invalid numeric value token '{literal}'."))
        })?;
        Ok(ExprKind::Literal(Value::Number(number)))
    }

    fn string(&mut self) -> Result<Text> {
        let span = self.advance().span;
        let value = lexer::string_value(span.of(self.text));
        value.ok_or_else(|| lexer::invalid_string(span, self.text).into())
    }

    pub(super) fn name_or_string(&mut self) -> Result<Name> {
        let span = self.peek().span;
        match self.peek().kind {
            Kind::String => Ok(Name { node: self.string()?, span }),
            _ => self.name(),
        }
    }

    fn member(&mut self) -> Result<(Name, Expr)> {
        let name = self.name_or_string()?;
        self.expect(b':')?;
        Ok((name, self.expression()?))
    }

    fn call(&mut self) -> Result<ExprKind> {
        let span = self.advance().span;
        let name = Name { node: span.of(self.text).into(), span };
        Ok(ExprKind::Call(name, self.enclosed(*b"()", Self::expression)?))
    }

    fn udf(&mut self) -> Result<ExprKind> {
        self.advance();
        self.expect(b'.')?;
        Ok(ExprKind::Udf(self.name()?.node, self.enclosed(*b"()", Self::expression)?))
    }

    /// Any number of items between two marks.
    fn enclosed<T>(
        &mut self,
        [opening, closing]: [u8; 2],
        item: fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(opening)?;
        if self.eat(closing) {
            return Ok(Vec::new());
        }
        let items = self.separated(b',', item)?;
        self.expect(closing)?;
        Ok(items)
    }
}
