//! Parses clauses by recursive descent. Expressions are in `expression.rs`.

use cosmolite_model::limits::QUERY_TEXT_BYTES_MAX;

use super::lexer::{self, Keyword, Kind, Token};
use super::{
    BinaryOp, ClauseSpans, Column, Expr, ExprKind, Name, OrderBy, Projection, Select, SortKey,
    Source, Span, Spanned, SubqueryKind,
};
use crate::error::{Fault, QueryError, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// The service's grammar.
    Strict,
    /// Also takes what a computed property in a format 1 data folder may hold: unused keywords as
    /// names, a bare `BETWEEN` in a chain, and any operand after `ESCAPE`.
    Stored,
}

pub(crate) fn parse(text: &str, dialect: Dialect) -> Result<Box<Select>> {
    if text.len() > QUERY_TEXT_BYTES_MAX {
        let message = format!(
            "The SQL query text exceeded the maximum limit of {QUERY_TEXT_BYTES_MAX} characters."
        );
        return Err(Fault::at(Span::default(), 3020, message).into());
    }
    let tokens = lexer::tokenize(text, dialect)?;
    let mut parser = Parser { text, dialect, tokens, at: 0, depth: 0, open_parentheses: 0 };
    let select = parser.select()?;
    parser.expect(Kind::End)?;
    Ok(select)
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub dialect: Dialect,
    tokens: Vec<Token>,
    at: usize,
    /// How deep the parser has recursed.
    pub depth: usize,
    pub open_parentheses: usize,
}

impl From<Keyword> for Kind {
    fn from(keyword: Keyword) -> Self {
        Self::Keyword(keyword)
    }
}

impl From<u8> for Kind {
    fn from(mark: u8) -> Self {
        Self::Mark(mark)
    }
}

/// Moving through the tokens.
impl Parser<'_> {
    pub(super) fn peek(&self) -> Token {
        self.ahead(0)
    }

    pub(super) fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub(super) fn advance(&mut self) -> Token {
        self.at += 1;
        self.tokens[self.at - 1]
    }

    pub(super) fn eat(&mut self, kind: impl Into<Kind>) -> bool {
        let found = self.peek().kind == kind.into();
        self.at += usize::from(found);
        found
    }

    pub(super) fn expect(&mut self, kind: impl Into<Kind>) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub(super) fn unexpected(&self) -> QueryError {
        let Token { kind, span } = self.peek();
        if kind == Kind::End {
            return Fault::at(span, 1002, "Syntax error, unexpected end-of-file.").into();
        }
        let near = span.of(self.text);
        Fault::at(span, 1001, format!("Syntax error, incorrect syntax near '{near}'.")).into()
    }

    /// From `start` to the end of the last token taken.
    pub(super) fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at - 1].span)
    }

    pub(super) fn name(&mut self) -> Result<Name> {
        let span = self.peek().span;
        self.expect(Kind::Name)?;
        Ok(Name { node: span.of(self.text).into(), span })
    }

    /// One item or more.
    pub(super) fn separated<T>(
        &mut self,
        separator: impl Into<Kind> + Copy,
        item: fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            items.push(item(self)?);
            if !self.eat(separator) {
                return Ok(items);
            }
        }
    }

    /// What `clause` parses, if `keyword` comes next.
    pub(super) fn after<T>(
        &mut self,
        keyword: Keyword,
        clause: fn(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.eat(keyword).then(|| clause(self)).transpose()
    }
}

/// The clauses.
impl Parser<'_> {
    fn select(&mut self) -> Result<Box<Select>> {
        let start = self.peek().span;
        self.expect(Keyword::Select)?;
        let distinct = self.eat(Keyword::Distinct);
        let top = self.spanned(Keyword::Top, Self::count)?;
        let projection = self.projection()?;
        let sources = self.after(Keyword::From, Self::sources)?.unwrap_or_default();
        let filter = self.after(Keyword::Where, Self::expression)?;
        let group_by = self.after(Keyword::Group, Self::group_by)?.unwrap_or_default();
        let order_by = self.after(Keyword::Order, Self::order_by)?;
        let offset_limit = self.spanned(Keyword::Offset, Self::offset_limit)?;
        Ok(Box::new(Select {
            distinct,
            top: top.node,
            projection,
            sources,
            filter,
            group_by,
            order_by,
            offset_limit: offset_limit.node,
            spans: ClauseSpans {
                whole: self.since(start),
                top: top.span,
                offset_limit: offset_limit.span,
            },
        }))
    }

    /// As [`Self::after`], with the span from the keyword on.
    fn spanned<T>(
        &mut self,
        keyword: Keyword,
        clause: fn(&mut Self) -> Result<T>,
    ) -> Result<Spanned<Option<T>>> {
        let start = self.peek().span;
        Ok(Spanned { node: self.after(keyword, clause)?, span: self.since(start) })
    }

    /// `(SELECT ...)`, after the keyword of its kind if it has one.
    pub(super) fn subquery(&mut self, kind: SubqueryKind, start: Span) -> Result<Expr> {
        self.expect(b'(')?;
        let select = self.nested(Self::select)?;
        self.expect(b')')?;
        self.node(start, ExprKind::Subquery(kind, select))
    }

    fn count(&mut self) -> Result<Expr> {
        match self.peek().kind {
            Kind::Number | Kind::Parameter => self.primary(),
            _ => Err(self.unexpected()),
        }
    }

    /// Unlike `TOP`, the grammar of `OFFSET` and `LIMIT` has no fractions.
    fn whole_count(&mut self) -> Result<Expr> {
        let Token { kind, span } = self.peek();
        let is_fraction = || span.of(self.text).contains('.');
        if kind == Kind::Number && is_fraction() { Err(self.unexpected()) } else { self.count() }
    }

    fn projection(&mut self) -> Result<Spanned<Projection>> {
        let start = self.peek().span;
        let node = if self.eat(Kind::Operator(BinaryOp::Multiply)) {
            Projection::Star
        } else if self.eat(Keyword::Value) {
            Projection::Value(self.expression()?)
        } else {
            Projection::Columns(self.separated(b',', Self::column)?)
        };
        Ok(Spanned { node, span: self.since(start) })
    }

    fn column(&mut self) -> Result<Column> {
        let expr = self.expression()?;
        let is_aliased =
            self.eat(Keyword::As) || matches!(self.peek().kind, Kind::Name | Kind::String);
        Ok(Column { expr, alias: is_aliased.then(|| self.name_or_string()).transpose()? })
    }

    fn alias(&mut self) -> Result<Option<Name>> {
        (self.eat(Keyword::As) || self.peek().kind == Kind::Name).then(|| self.name()).transpose()
    }

    fn sources(&mut self) -> Result<Vec<Source>> {
        self.separated(Keyword::Join, Self::source)
    }

    fn source(&mut self) -> Result<Source> {
        if self.ahead(1).kind != Keyword::In.into() {
            return Ok(Source { input: self.input()?, alias: self.alias()?, iterates: false });
        }
        let alias = Some(self.name()?);
        self.advance();
        Ok(Source { input: self.input()?, alias, iterates: true })
    }

    fn input(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        if self.peek().kind == b'('.into() {
            return self.subquery(SubqueryKind::Scalar, start);
        }
        let name = self.name()?.node;
        let root = self.node(start, ExprKind::Name(name))?;
        self.accessors(root)
    }

    fn group_by(&mut self) -> Result<Vec<Expr>> {
        self.expect(Keyword::By)?;
        self.separated(b',', Self::expression)
    }

    fn order_by(&mut self) -> Result<Spanned<OrderBy>> {
        let start = self.tokens[self.at - 1].span;
        self.expect(Keyword::By)?;
        // `RANK` is not reserved: it is the keyword only where a call follows.
        let ranks = self.peek().span.of(self.text).eq_ignore_ascii_case("RANK")
            && self.ahead(1).kind == Kind::Name;
        let node = if ranks {
            self.advance();
            let SortKey { expr, descending: None } = self.sort_key()? else {
                let message = "Specifying a sort order (ASC or DESC) in the ORDER BY RANK clause \
                               is not allowed.";
                return Err(Fault::at(self.since(start), 2222, message).into());
            };
            OrderBy::Rank(expr)
        } else {
            OrderBy::Keys(self.separated(b',', Self::sort_key)?)
        };
        Ok(Spanned { node, span: self.since(start) })
    }

    fn sort_key(&mut self) -> Result<SortKey> {
        let expr = self.expression()?;
        let descending = self.eat(Keyword::Desc);
        let written = descending || self.eat(Keyword::Asc);
        Ok(SortKey { expr, descending: written.then_some(descending) })
    }

    fn offset_limit(&mut self) -> Result<(Expr, Expr)> {
        let offset = self.whole_count()?;
        self.expect(Keyword::Limit)?;
        Ok((offset, self.whole_count()?))
    }
}
