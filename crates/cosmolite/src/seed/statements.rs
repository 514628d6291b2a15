//! Splits a Cosmos DB Shell script into commands, each with its words and options.

use anyhow::{Context, Result, bail};
use serde::de::IgnoredAny;

/// These options take no value, unless one follows `=`.
const SWITCHES: [&str; 4] = ["force", "upsert", "quiet", "q"];

pub(super) struct Statement {
    pub(super) command: String,
    pub(super) words: Vec<String>,
    pub(super) options: Vec<(String, String)>,
}

pub(super) struct Statements<'a> {
    text: &'a str,
    rest: &'a str,
    /// The offset at which the last statement started.
    start: usize,
}

impl<'a> Statements<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, rest: text, start: 0 }
    }

    /// The line of the statement that was last read, or that could not be.
    pub(super) fn line(&self) -> usize {
        1 + self.text[..self.start].matches('\n').count()
    }

    pub(super) fn read(&mut self) -> Result<Option<Statement>> {
        while self.is_at_end() {
            let Some(rest) = self.rest.get(1..) else { return Ok(None) };
            self.rest = rest;
        }
        self.start = self.text.len() - self.rest.len();
        let command = self.word()?.to_lowercase();
        let (mut words, mut options) = (Vec::new(), Vec::new());
        while !self.is_at_end() {
            match self.rest.starts_with('-') {
                true => options.push(self.option()?),
                false => words.push(self.word()?),
            }
        }
        Ok(Some(Statement { command, words, options }))
    }

    /// Passes over blanks and a comment, and says whether the statement ends there.
    fn is_at_end(&mut self) -> bool {
        self.rest = self.rest.trim_start_matches(|it: char| it.is_whitespace() && it != '\n');
        if self.rest.starts_with('#') {
            self.rest = self.rest.trim_start_matches(|it| it != '\n');
        }
        self.rest.is_empty() || self.rest.starts_with(['\n', ';'])
    }

    fn option(&mut self) -> Result<(String, String)> {
        self.rest = self.rest.trim_start_matches('-');
        let name = self.take(|it| !it.is_alphanumeric() && !"_-".contains(it)).to_lowercase();
        match self.rest.strip_prefix(['=', ':']) {
            Some(rest) => self.rest = rest,
            None if SWITCHES.contains(&name.as_str()) => return Ok((name, "true".to_owned())),
            None if self.is_at_end() => bail!("the option '{name}' has no value"),
            None => {}
        }
        Ok((name, self.word()?))
    }

    fn word(&mut self) -> Result<String> {
        match self.rest.chars().next() {
            Some('\'') => self.single_quoted(),
            Some('"') => serde_json::from_str(self.json()?).context("the string is not sound"),
            Some('{' | '[') => self.json().map(str::to_owned),
            Some('$') => bail!("Cosmolite runs no script with variables ($)"),
            Some('|' | '>') => bail!("Cosmolite runs no script with pipes or redirection"),
            _ => Ok(self.take(|it| it.is_whitespace() || ";|".contains(it)).to_owned()),
        }
    }

    /// Two quotes stand for one.
    fn single_quoted(&mut self) -> Result<String> {
        let mut parts = Vec::new();
        while let Some(inside) = self.rest.strip_prefix('\'') {
            let (part, rest) = inside.split_once('\'').context("a quote is never closed")?;
            parts.push(part);
            self.rest = rest;
        }
        Ok(parts.join("'"))
    }

    fn json(&mut self) -> Result<&'a str> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter::<IgnoredAny>();
        values.next().transpose().context("this is not JSON")?;
        let json;
        (json, self.rest) = self.rest.split_at(values.byte_offset());
        Ok(json)
    }

    fn take(&mut self, is_end: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(is_end).unwrap_or(self.rest.len()));
        taken
    }
}
