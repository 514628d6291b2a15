//! The tables and values of a TOML file, each of which can say what is wrong with it and where.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use cosmolite::seed::{self, SeedError};
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::cli::time;

pub(super) type Result<T> = std::result::Result<T, SeedError>;

const EXCERPT_CHARS: usize = 60;

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) file: &'a Path,
    pub(super) text: &'a str,
    pub(super) may_name_files: bool,
}

impl<'a> Source<'a> {
    pub(super) fn parse(self) -> Result<Spanned<DeValue<'a>>> {
        let table = DeTable::parse(self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = self.text.lines().nth(self.line(offset) - 1).unwrap_or_default().trim();
            let hint = match line {
                _ if line.contains('\u{a0}') => "; replace the no-break space with a plain one",
                _ if line.starts_with("```") => "; remove the Markdown fence",
                _ if line.contains(['“', '”', '‘', '’']) => "; write plain double quotes",
                _ if line.contains("\":") => {
                    "; put JSON between single quotes, as in item = '{\"id\": \"1\"}'"
                }
                _ => "",
            };
            let cause =
                format!("this is not TOML: {}, in `{}`{hint}", error.message(), excerpt(line));
            self.error(offset, cause)
        })?;
        Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
    }

    pub(super) fn root(self, value: &'a Spanned<DeValue<'a>>) -> Field<'a> {
        Field { source: self, name: "the file", value }
    }

    fn line(self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    fn error(self, offset: usize, cause: impl Display) -> SeedError {
        let (file, line) = (Some(self.file.to_owned()), Some(self.line(offset)));
        SeedError { file, line, cause: cause.to_string() }
    }
}

/// One value, with the name that it was given.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) source: Source<'a>,
    name: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Field<'a> {
    pub(super) fn line(self) -> usize {
        self.source.line(self.value.span().start)
    }

    pub(super) fn error(self, cause: impl Display) -> SeedError {
        self.source.error(self.value.span().start, cause)
    }

    pub(super) fn expected(self, form: impl Display) -> SeedError {
        let written = excerpt(&self.source.text[self.value.span()]);
        self.error(format!("'{}' is {written}, and must be {form}", self.name))
    }

    /// Refuses a member that is not among `known`.
    pub(super) fn table(self, known: &[&str]) -> Result<Table<'a>> {
        let members = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        match members.keys().find(|name| !known.contains(&&**name.get_ref())) {
            None => Ok(Table { field: self, members }),
            Some(name) => {
                let hint = seed::hint(name.get_ref(), known.to_vec());
                let cause = format!("'{}' is not a setting; {hint}", name.get_ref());
                Err(self.source.error(name.span().start, cause))
            }
        }
    }

    /// The elements of an array. Any other value stands for an array of one.
    pub(super) fn each(self) -> Vec<Self> {
        match self.value.get_ref() {
            DeValue::Array(values) => values.iter().map(|value| Self { value, ..self }).collect(),
            _ => vec![self],
        }
    }

    pub(super) fn as_text(self) -> Option<&'a str> {
        self.value.get_ref().as_str()
    }

    pub(super) fn text(self) -> Result<&'a str> {
        self.as_text().ok_or_else(|| self.expected("text in quotes"))
    }

    pub(super) fn switch(self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    /// It may be in quotes.
    pub(super) fn as_number(self) -> Option<f64> {
        match self.value.get_ref() {
            DeValue::Integer(it) => {
                i64::from_str_radix(it.as_str(), it.radix()).ok().map(|it| it as f64)
            }
            DeValue::Float(it) => it.as_str().parse().ok(),
            DeValue::String(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    pub(super) fn number(self, range: RangeInclusive<f64>) -> Result<f64> {
        let form = || self.expected(format!("a number from {} to {}", range.start(), range.end()));
        self.as_number().filter(|number| range.contains(number)).ok_or_else(form)
    }

    pub(super) fn whole_number(self, range: RangeInclusive<f64>) -> Result<f64> {
        let form =
            || self.expected(format!("a whole number from {} to {}", range.start(), range.end()));
        self.as_number().filter(|it| range.contains(it) && it.fract() == 0.0).ok_or_else(form)
    }

    /// `0.2`, or `"20%"`.
    pub(super) fn share(self) -> Result<f64> {
        let percent = || self.as_text()?.trim().strip_suffix('%')?.trim().parse::<f64>().ok();
        let share = self.as_number().or_else(|| Some(percent()? / 100.0));
        let form = || self.expected("a share from 0 to 1, or a percentage such as \"20%\"");
        share.filter(|share| (0.0..=1.0).contains(share)).ok_or_else(form)
    }

    /// Seconds, from a number or from text such as `7d`.
    pub(super) fn as_duration(self) -> Option<u32> {
        let text = self.as_number().map(|it| it.to_string());
        time::parse_duration(&text.or_else(|| Some(self.as_text()?.replace(' ', "")))?).ok()
    }

    /// A table, or JSON in quotes, since TOML has no null.
    pub(super) fn object(self) -> Result<serde_json::Map<String, Value>> {
        let value = match self.as_text() {
            Some(text) => text.parse().map_err(|error| {
                self.error(format!("'{}' is not JSON: {error} of its text", self.name))
            })?,
            None => self.to_json()?,
        };
        match value {
            Value::Object(members) => Ok(members),
            _ => Err(self.expected("a table, or a JSON object in single quotes")),
        }
    }

    fn to_json(self) -> Result<Value> {
        let number = |number: Option<Value>| {
            number.ok_or_else(|| self.expected("a number that JSON can hold"))
        };
        Ok(match self.value.get_ref() {
            DeValue::String(text) => Value::from(&**text),
            DeValue::Boolean(value) => Value::from(*value),
            DeValue::Datetime(time) => Value::from(time.to_string()),
            DeValue::Integer(it) => {
                number(i64::from_str_radix(it.as_str(), it.radix()).ok().map(Value::from))?
            }
            DeValue::Float(_) => {
                number(self.as_number().filter(|it| it.is_finite()).map(Value::from))?
            }
            DeValue::Array(_) => {
                self.each().into_iter().map(Self::to_json).collect::<Result<_>>()?
            }
            DeValue::Table(members) => {
                let member = |(name, value): (&'a Spanned<toml::de::DeString<'a>>, _)| {
                    let name: &str = name.get_ref();
                    Ok((name, Self { name, value, ..self }.to_json()?))
                };
                members.iter().map(member).collect::<Result<_>>()?
            }
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub(super) field: Field<'a>,
    members: &'a DeTable<'a>,
}

impl<'a> Table<'a> {
    pub(super) fn get(self, name: &'a str) -> Option<Field<'a>> {
        self.members.get(name).map(|value| Field { name, value, ..self.field })
    }

    /// `example` is a value that it could have.
    pub(super) fn require(self, name: &'a str, example: &str) -> Result<Field<'a>> {
        let missing =
            || format!("this {} needs a line such as {name} = {example}", self.field.name);
        self.get(name).ok_or_else(|| self.field.error(missing()))
    }

    /// What `read` makes of the member, if that is there.
    pub(super) fn read<T>(
        self,
        name: &'a str,
        read: impl FnOnce(Field<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(name).map(read).transpose()
    }
}

fn excerpt(text: &str) -> String {
    let shown: String =
        text.lines().next().unwrap_or_default().chars().take(EXCERPT_CHARS).collect();
    if shown.len() < text.len() { shown + "..." } else { shown }
}
