//! Parses what stands between operators: literals, names, paths, calls and subqueries.

use cosmolite_model::{Text, Value};

use super::expression::{Level, too_deep};
use super::lexer::{self, Keyword, Kind};
use super::parser::Parser;
use super::{BinaryOp, Expr, ExprKind, Name, SubqueryKind, UnaryOp};
use crate::error::{Fault, Result};
use crate::limits::OPEN_PARENTHESES_MAX;

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Result<Expr> {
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
