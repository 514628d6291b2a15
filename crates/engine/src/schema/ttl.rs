use cosmolite_model::json::JsonView;
use cosmolite_model::limits::TTL_SECS_MAX;
use cosmolite_model::{Number, PropertyPath};
use serde_json::Value;

use crate::{Error, Result};

/// The value of an item's `ttl` or of a container's `defaultTtl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifetime {
    /// An item follows its container, and a container has TTL off.
    Unset,
    /// -1
    Forever,
    Secs(u32),
}

impl Lifetime {
    pub(crate) fn parse(value: Option<JsonView<'_>>) -> Result<Self> {
        let Some(value) = value else { return Ok(Self::Unset) };
        Self::of(value.as_number()).ok_or_else(|| invalid("ttl", value.text()))
    }

    /// Reads the member of a container's body that has this name.
    pub(super) fn of_setting(body: &Value, name: &str) -> Result<Self> {
        match &body[name] {
            Value::Null => Ok(Self::Unset),
            value => {
                Self::of(value.as_f64().map(Number::Float)).ok_or_else(|| invalid(name, value))
            }
        }
    }

    fn of(number: Option<Number>) -> Option<Self> {
        match number?.as_i64()? {
            -1 => Some(Self::Forever),
            secs @ 1.. if secs <= TTL_SECS_MAX.into() => Some(Self::Secs(secs as u32)),
            _ => None,
        }
    }

    pub(crate) fn as_number(self) -> Option<i64> {
        match self {
            Self::Unset => None,
            Self::Forever => Some(-1),
            Self::Secs(secs) => Some(secs.into()),
        }
    }
}

fn invalid(name: &str, value: impl std::fmt::Display) -> Error {
    Error::bad_request(format!(
        "The input {name} '{value}' is invalid. Ensure to provide a nonzero positive integer less \
         than or equal to '{TTL_SECS_MAX}', or '-1' which means never expire."
    ))
}

#[derive(Clone, Debug)]
pub(crate) struct TtlPolicy {
    pub(crate) default: Lifetime,
    /// `ttlPropertyPath`: where an item holds the time that counts in place of `_ts`.
    pub(crate) base_path: Option<PropertyPath>,
}

impl TtlPolicy {
    pub(crate) fn is_on(&self) -> bool {
        self.default != Lifetime::Unset
    }

    /// While TTL is off a bad `ttl` is ordinary data, and it counts as absent ever after.
    pub(crate) fn lifetime_of(&self, ttl: Option<JsonView<'_>>) -> Result<Lifetime> {
        Lifetime::parse(ttl)
            .or_else(|error| if self.is_on() { Err(error) } else { Ok(Lifetime::Unset) })
    }

    /// The lifetime that holds for an item whose own is `own`.
    pub(crate) fn applied_to(&self, own: Lifetime) -> Lifetime {
        match (self.default, own) {
            (Lifetime::Unset, _) => Lifetime::Forever,
            (default, Lifetime::Unset) => default,
            (_, own) => own,
        }
    }
}
