//! Dynamic data masking: what a reader without the right to unmask sees in place of a value.

use std::collections::BTreeMap;

use cosmolite_model::{Object, Text, Value};

use crate::path::{ItemPath, Step};

const HIDDEN_TEXT: &str = "XXXX";
const HIDDEN_CHARACTER: char = 'X';

/// How a string is masked. Under every strategy a number becomes 0 and a boolean false.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MaskStrategy {
    Whole,
    /// The first character, the `@` and the ending of the domain stay.
    Email,
    /// Both count characters.
    Substring {
        start: usize,
        length: usize,
    },
}

/// The strategy for a value, and the exceptions for its parts. The default hides nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mask {
    strategy: Option<MaskStrategy>,
    parts: BTreeMap<Step, Mask>,
}

impl Mask {
    /// Each rule holds for all that is below its path, and the deepest wins. `None` shows a value.
    pub fn new(mut rules: Vec<(ItemPath, Option<MaskStrategy>)>) -> Self {
        rules.sort_by_key(|(path, _)| path.0.len());
        let mut root = Self::default();
        for (path, strategy) in rules {
            let end = path.0.into_iter().fold(&mut root, |mask, step| {
                mask.parts.entry(step).or_insert(Self::uniform(mask.strategy))
            });
            end.strategy = strategy;
        }
        root
    }

    pub fn apply(&self, value: &Value) -> Value {
        match (value, self.strategy) {
            _ if self.hides_nothing() => value.clone(),
            (Value::Object(members), _) => {
                let masked = members.iter().map(|(name, member)| {
                    (name.clone(), self.apply_to_part(&Step::Member(name.clone()), member))
                });
                masked.collect::<Object>().into()
            }
            (Value::Array(elements), _) => {
                Vec::from_iter(elements.iter().map(|it| self.apply_to_part(&Step::Each, it))).into()
            }
            (Value::String(text), Some(strategy)) => strategy.apply(text).into(),
            (Value::Number(_), Some(_)) => 0.into(),
            (Value::Bool(_), Some(_)) => false.into(),
            _ => value.clone(),
        }
    }

    fn apply_to_part(&self, step: &Step, part: &Value) -> Value {
        self.parts.get(step).unwrap_or(&Self::uniform(self.strategy)).apply(part)
    }

    pub(crate) fn hides_nothing(&self) -> bool {
        self.strategy.is_none() && self.parts.is_empty()
    }

    /// The mask of the value at that path.
    pub(crate) fn at(&self, path: &ItemPath) -> Self {
        let found = path.0.iter().try_fold(self, |mask, step| {
            let step = if matches!(step, Step::Index(_)) { &Step::Each } else { step };
            mask.parts.get(step).ok_or(mask.strategy)
        });
        found.map_or_else(Self::uniform, Self::clone)
    }

    /// The mask of an object whose members have these.
    pub(crate) fn of_members(members: impl Iterator<Item = (Text, Self)>) -> Self {
        let parts = members.map(|(name, mask)| (Step::Member(name), mask));
        Self { strategy: None, parts: parts.collect() }
    }

    fn uniform(strategy: Option<MaskStrategy>) -> Self {
        Self { strategy, parts: BTreeMap::new() }
    }
}

impl MaskStrategy {
    fn apply(self, text: &str) -> String {
        let hiding = |is_hidden: &dyn Fn(usize, usize) -> bool| {
            let characters = text.char_indices().enumerate();
            let shown = |(count, (offset, it))| {
                if is_hidden(count, offset) { HIDDEN_CHARACTER } else { it }
            };
            characters.map(shown).collect()
        };
        match (self, text.rfind('@')) {
            (Self::Substring { start, length }, _) => {
                hiding(&|count, _| count >= start && count - start < length)
            }
            (Self::Email, Some(at_sign)) => {
                let ending = text.rfind('.').filter(|dot| *dot > at_sign).unwrap_or(text.len());
                hiding(&|count, offset| count > 0 && offset != at_sign && offset < ending)
            }
            _ => HIDDEN_TEXT.to_owned(),
        }
    }
}
