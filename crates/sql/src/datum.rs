//! Values during evaluation. What comes from a document stays text for as long as it can.

use cosmolite_model::json::{JsonKind, JsonView};
use cosmolite_model::{Object, Value};

use crate::error::{QueryError, Result};
use crate::limits::{VALUE_BYTES_MAX, VALUE_LEVELS_MAX};

#[derive(Clone, Debug)]
pub(crate) enum Datum<'a> {
    Text(JsonView<'a>),
    Value(Value),
}

impl<'a> Datum<'a> {
    pub(crate) const UNDEFINED: Self = Self::Value(Value::Undefined);

    pub(crate) fn is_defined(&self) -> bool {
        !matches!(self, Self::Value(Value::Undefined))
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Text(text) => (text.kind() == JsonKind::Bool).then(|| text.text() == "true"),
            Self::Value(value) => value.as_bool(),
        }
    }

    pub(crate) fn into_value(self) -> Value {
        match self {
            Self::Text(text) => text.to_value(),
            Self::Value(value) => value,
        }
    }

    /// The value, but with nothing inside an array or an object.
    pub(crate) fn into_key(self) -> Value {
        match self {
            Self::Text(text) if text.kind() == JsonKind::Array => Vec::new().into(),
            Self::Text(text) if text.kind() == JsonKind::Object => Object::default().into(),
            Self::Value(Value::Array(_)) => Vec::new().into(),
            Self::Value(Value::Object(_)) => Object::default().into(),
            scalar => scalar.into_value(),
        }
    }

    pub(crate) fn size(&self) -> Size {
        match self {
            Self::Text(text) => Size { bytes: text.text().len(), levels: 0 },
            Self::Value(value) => Size::of(value),
        }
    }
}

impl<'a> From<Option<JsonView<'a>>> for Datum<'a> {
    fn from(found: Option<JsonView<'a>>) -> Self {
        found.map_or(Self::UNDEFINED, Self::Text)
    }
}

pub(crate) fn is_container(value: &Value) -> bool {
    matches!(value, Value::Array(_) | Value::Object(_))
}

/// About how large a value is as JSON. Parts are shared, so a query could otherwise double a value
/// at each step for nothing, and run out of memory when it is written.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    pub bytes: usize,
    levels: usize,
}

impl Size {
    pub(crate) fn of(value: &Value) -> Self {
        let mut size = Self { bytes: 4, levels: 0 };
        match value {
            Value::String(text) => size.bytes += text.len(),
            Value::Array(elements) => elements.iter().for_each(|each| size.nest(Self::of(each))),
            Value::Object(members) => members.iter().for_each(|(name, member)| {
                size.bytes += name.len();
                size.nest(Self::of(member));
            }),
            _ => {}
        }
        size
    }

    fn nest(&mut self, part: Self) {
        self.bytes += part.bytes;
        self.levels = self.levels.max(part.levels + 1);
    }

    /// Counts one more part of a value that is being built.
    pub(crate) fn grow(&mut self, part: Self) -> Result<()> {
        self.nest(part);
        if self.bytes > VALUE_BYTES_MAX || self.levels > VALUE_LEVELS_MAX {
            return Err(Self::exceeded());
        }
        Ok(())
    }

    pub(crate) fn exceeded() -> QueryError {
        QueryError::refused(format!(
            "The query builds a value of more than {} MB or {VALUE_LEVELS_MAX} levels.",
            VALUE_BYTES_MAX >> 20
        ))
    }
}
