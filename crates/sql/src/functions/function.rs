use cosmolite_model::Value;

use super::{CallContext, Outcome};
use crate::memory::{TREE_BYTES_PER_TEXT_BYTE, own_bytes};

type Call = fn(&[Value], &CallContext) -> Outcome;

/// One row of the table of built-in functions.
#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// The name and the parameters, as the manual prints them.
    pub signature: &'static str,
    pub group: Group,
    pub arity: Arity,
    /// Equal arguments give an equal result, so a call with constant arguments may be folded.
    pub deterministic: bool,
    pub summary: &'static str,
    pub call: Call,
}

/// A section of the manual's list of functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Math,
    Integer,
    String,
    StringSearch,
    Pattern,
    Parsing,
    Type,
    Array,
    Set,
    Date,
    Item,
    Vector,
    FullText,
    Spatial,
}

impl Group {
    /// Whether one call may cost far more than reading its arguments, with no way to stop it.
    pub(crate) fn is_slow(self) -> bool {
        matches!(self, Self::Pattern | Self::FullText | Self::Spatial)
    }
}

/// How many arguments a function takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arity {
    pub min: usize,
    /// `None` if there is no limit.
    pub max: Option<usize>,
}

impl Arity {
    pub fn accepts(self, count: usize) -> bool {
        count >= self.min && self.max.is_none_or(|max| count <= max)
    }

    /// Counts a parameter list such as `(a, b[, c])` or `(a, b, ...)`.
    const fn of(parameters: &[u8]) -> Self {
        let (mut min, mut max, mut optional) = (0, 0, false);
        let mut at = 1;
        while at < parameters.len() {
            match (parameters[at - 1], parameters[at]) {
                (_, b'.') => return Self { min, max: None },
                (_, b'[') => optional = true,
                (b'(' | b'[' | b' ', b'a'..=b'z') => {
                    max += 1;
                    min += !optional as usize;
                }
                _ => {}
            }
            at += 1;
        }
        Self { min, max: Some(max) }
    }
}

impl Function {
    /// The name and the arity are read from the signature, so the manual cannot disagree with them.
    pub(super) const fn new(
        group: Group,
        signature: &'static str,
        summary: &'static str,
        call: Call,
    ) -> Self {
        let mut name_len = 0;
        while signature.as_bytes()[name_len] != b'(' {
            name_len += 1;
        }
        let (name, parameters) = signature.split_at(name_len);
        let arity = Arity::of(parameters.as_bytes());
        Self { name, aliases: &[], signature, group, arity, deterministic: true, summary, call }
    }

    pub(super) const fn also_named(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Marks a function that reads the clock or draws a random number.
    pub(super) const fn volatile(self) -> Self {
        Self { deterministic: false, ..self }
    }

    /// About the most memory that a call takes, if that can be many times the size of its arguments.
    pub(crate) fn working_bytes(&self, args: &[Value]) -> usize {
        let factor = match self.group {
            Group::Parsing | Group::FullText => TREE_BYTES_PER_TEXT_BYTE,
            Group::String if self.name == "StringSplit" => TREE_BYTES_PER_TEXT_BYTE,
            Group::Pattern if self.name == "RegexExtractAll" => TREE_BYTES_PER_TEXT_BYTE,
            Group::Array if self.name == "ObjectToArray" => 8,
            _ => return 0,
        };
        let is_expanded =
            |arg: &&Value| self.group == Group::Array || matches!(arg, Value::String(_));
        factor * args.iter().filter(is_expanded).map(own_bytes).sum::<usize>()
    }

    /// The name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}
