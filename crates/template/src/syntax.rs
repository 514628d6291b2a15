//! The expressions that stand in a template's strings.
//!
//! ```text
//! expression = integer | 'text' | name "(" [expression {"," expression}] ")" {"." name | "[" expression "]"}
//! ```

use crate::error::{Result, invalid};
use crate::limits::{self, EXPRESSION_CHARS_MAX, NESTING_MAX};

#[derive(Debug, PartialEq)]
pub(crate) enum Expression {
    Integer(i64),
    Text(String),
    Call(Call),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Call {
    /// A function of the template's own has its namespace and a dot before its name.
    pub(crate) function: String,
    pub(crate) arguments: Vec<Expression>,
    /// The members and indexes to follow from the result.
    pub(crate) path: Vec<Expression>,
}

/// A string in brackets is an expression, unless it starts with two.
pub(crate) fn parse(string: &str) -> Result<Expression> {
    let Some(source) = string.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
        return Ok(Expression::Text(string.to_owned()));
    };
    if source.starts_with('[') {
        return Ok(Expression::Text(string[1..].to_owned()));
    }
    limits::check(source.chars().count(), EXPRESSION_CHARS_MAX, "characters in an expression")?;
    let mut parser = Parser { rest: source };
    let expression = parser.expression(0)?;
    if parser.rest.trim().is_empty() { Ok(expression) } else { parser.expected("the end") }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn expression(&mut self, depth: usize) -> Result<Expression> {
        limits::check(depth, NESTING_MAX, "levels of nesting")?;
        if self.eat('\'') {
            return self.text().map(Expression::Text);
        }
        if self.rest.starts_with(|it: char| it == '-' || it.is_ascii_digit()) {
            let digits = self.take(|it| it == '-' || it.is_ascii_digit());
            return digits
                .parse()
                .map(Expression::Integer)
                .or_else(|_| self.expected("an integer"));
        }
        let mut function = self.name()?.to_owned();
        if self.eat('.') {
            function = format!("{function}.{}", self.name()?);
        }
        self.expect('(')?;
        let mut arguments = Vec::new();
        while !self.eat(')') {
            if !arguments.is_empty() {
                self.expect(',')?;
            }
            arguments.push(self.expression(depth + 1)?);
        }
        Ok(Expression::Call(Call { function, arguments, path: self.path(depth)? }))
    }

    fn path(&mut self, depth: usize) -> Result<Vec<Expression>> {
        let mut path = Vec::new();
        loop {
            if self.eat('.') {
                path.push(Expression::Text(self.name()?.to_owned()));
            } else if self.eat('[') {
                path.push(self.expression(depth + 1)?);
                self.expect(']')?;
            } else {
                return Ok(path);
            }
        }
    }

    /// Reads on from the opening quote. Two quotes stand for one.
    fn text(&mut self) -> Result<String> {
        let mut text = String::new();
        loop {
            let Some((part, rest)) = self.rest.split_once('\'') else {
                return self.expected("a closing quote");
            };
            text.push_str(part);
            self.rest = rest.strip_prefix('\'').unwrap_or(rest);
            if !rest.starts_with('\'') {
                return Ok(text);
            }
            text.push('\'');
        }
    }

    fn name(&mut self) -> Result<&'a str> {
        self.rest = self.rest.trim_start();
        match self.take(|it| it.is_alphanumeric() || matches!(it, '_' | '$' | '#')) {
            "" => self.expected("a name"),
            name => Ok(name),
        }
    }

    fn take(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|it| !belongs(it)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: char) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { self.expected(&format!("`{symbol}`")) }
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        match self.rest.trim().chars().take(30).collect::<String>().as_str() {
            "" => invalid(format!("the expression ends where {what} should be")),
            near => invalid(format!("the expression needs {what} at `{near}`")),
        }
    }
}
