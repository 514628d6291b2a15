//! The patterns of `LIKE`.

use std::ops::RangeInclusive;

use crate::error::Result;

/// A cheap pattern takes at most this many steps for each character of the text.
const CHEAP_STEPS_MAX: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LikePattern(Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Literal(char),
    /// `_`
    AnyOne,
    /// `%`
    AnyRun,
    /// `[a-f]`, or `[^a-f]`
    Set {
        negated: bool,
        ranges: Vec<RangeInclusive<char>>,
    },
}

impl LikePattern {
    /// A `[` that nothing closes, and an escape character at the end, stand for themselves.
    pub(crate) fn new(pattern: &str, escape: Option<char>) -> Self {
        let after_last_set = pattern.len() - pattern.rfind(']').unwrap_or(0);
        let mut parts = Vec::new();
        let mut rest = pattern.chars();
        while let Some(character) = rest.next() {
            let closed = character == '[' && rest.as_str().len() >= after_last_set;
            parts.push(match character {
                _ if Some(character) == escape => Part::Literal(rest.next().unwrap_or(character)),
                '%' => Part::AnyRun,
                '_' => Part::AnyOne,
                _ if closed => {
                    Part::set(&rest.by_ref().take_while(|&c| c != ']').collect::<Vec<_>>())
                }
                _ => Part::Literal(character),
            });
        }
        Self(parts)
    }

    /// The most memory that a pattern of this text takes.
    pub(crate) fn size_bytes(pattern: &str) -> usize {
        pattern.len() * size_of::<Part>()
    }

    /// Only what follows a `%` is ever tried again.
    pub(crate) fn is_cheap(&self) -> bool {
        let mut retried = self.0.split(|part| *part == Part::AnyRun).skip(1);
        retried.all(|run| run.iter().map(Part::cost).sum::<usize>() <= CHEAP_STEPS_MAX)
    }

    /// The text that every match starts with, and whether that is the whole pattern.
    pub(crate) fn prefix(&self) -> (String, bool) {
        let literal = |part: &Part| if let Part::Literal(c) = part { Some(*c) } else { None };
        let prefix: String = self.0.iter().map_while(literal).collect();
        let whole = prefix.chars().count() == self.0.len();
        (prefix, whole)
    }

    /// On a mismatch the last `%` takes one more character. That can be quadratic, so the steps
    /// that it wastes are reported to `spend`, which may end the match.
    pub(crate) fn matches(
        &self,
        text: &str,
        mut spend: impl FnMut(usize) -> Result<()>,
    ) -> Result<bool> {
        let (mut at, mut rest) = (0, text.chars());
        let mut last_run = None;
        loop {
            if let Some(Part::AnyRun) = self.0.get(at) {
                at += 1;
                if at == self.0.len() {
                    return Ok(true);
                }
                last_run = Some((at, rest.clone()));
                continue;
            }
            match (self.0.get(at), rest.next(), &mut last_run) {
                (None, None, _) => return Ok(true),
                (Some(part), Some(character), _) if part.accepts(character) => at += 1,
                (_, Some(_), Some((after_run, unclaimed))) => {
                    spend(
                        self.0[*after_run..].iter().take(at - *after_run + 1).map(Part::cost).sum(),
                    )?;
                    unclaimed.next();
                    (at, rest) = (*after_run, unclaimed.clone());
                }
                _ => return Ok(false),
            }
        }
    }
}

impl Part {
    fn set(inside: &[char]) -> Self {
        let negated = inside.len() > 1 && inside[0] == '^';
        let mut rest = &inside[usize::from(negated)..];
        let mut ranges = Vec::new();
        loop {
            let (range, after) = match rest {
                [low, '-', high, after @ ..] => (*low..=*high, after),
                [only, after @ ..] => (*only..=*only, after),
                [] => return Self::Set { negated, ranges },
            };
            ranges.push(range);
            rest = after;
        }
    }

    fn accepts(&self, character: char) -> bool {
        match self {
            Self::Literal(literal) => *literal == character,
            Self::AnyOne | Self::AnyRun => true,
            Self::Set { negated, ranges } => {
                ranges.iter().any(|range| range.contains(&character)) != *negated
            }
        }
    }

    fn cost(&self) -> usize {
        if let Self::Set { ranges, .. } = self { ranges.len() } else { 1 }
    }
}
