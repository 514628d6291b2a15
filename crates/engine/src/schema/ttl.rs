use cosmolite_model::json::JsonView;
use cosmolite_model::limits::TTL_SECS_MAX;
use cosmolite_model::{Number, PropertyPath};

use crate::store::Item;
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
        match value.as_number().and_then(Number::as_i64) {
            Some(-1) => Ok(Self::Forever),
            Some(secs @ 1..) if secs <= TTL_SECS_MAX.into() => Ok(Self::Secs(secs as u32)),
            _ => Err(Error::bad_request(format!(
                "The input ttl '{}' is invalid. Ensure to provide a nonzero positive integer less \
                 than or equal to '{TTL_SECS_MAX}', or '-1' which means never expire.",
                value.text()
            ))),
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

    pub(crate) fn is_expired(&self, item: &Item, now: u32) -> bool {
        let lifetime = match (self.default, item.lifetime) {
            (Lifetime::Unset, _) => return false,
            (default, Lifetime::Unset) => default,
            (_, own) => own,
        };
        matches!(lifetime, Lifetime::Secs(secs) if u64::from(now) >= self.base(item) + u64::from(secs))
    }

    /// The second from which the item's lifetime counts.
    pub(crate) fn base(&self, item: &Item) -> u64 {
        let stated = || self.base_path.as_ref()?.find(item.document.view())?.as_number();
        stated().map_or(item.ts(), |seconds| seconds.as_f64() as u32).into()
    }
}
