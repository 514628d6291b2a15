use std::num::NonZero;

use cosmolite_model::json::JsonView;
use cosmolite_model::{Body, ChildKind, Document, Epk, Etag, KeySchema, Rid, Text};

use super::terms;
use crate::ItemState;
use crate::schema::{Definition, Lifetime, TtlPolicy};

/// One version of an item. What the engine needs often stands beside the text.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    /// The text, with its system properties.
    pub(crate) document: Document,
    pub(crate) id: Text,
    pub(crate) key: Epk,
    /// The last part of the rid. It rises with creation and survives every update.
    pub(crate) number: u64,
    pub(crate) etag: Etag,
    /// The LSN of the transaction that wrote this version. It is zero until that commits.
    pub(crate) lsn: u64,
    pub(crate) lifetime: Lifetime,
    /// The size without system properties, which charges follow.
    pub(crate) user_bytes: u32,
    /// Its index terms under a policy that indexes everything, so that the purge need not read it.
    /// A write counts them as it parses. Opening a folder does not stop to.
    pub(crate) full_terms: Option<NonZero<u32>>,
    /// The second in which the hub took this version. It is later than `_ts` for a satellite's write.
    pub(crate) confirmed_at: u32,
    /// When in the second of `_ts` it was written, which breaks ties between regions.
    pub(crate) subsecond_millis: u16,
    /// A patch wrote it, so it can be merged with another region's patch.
    pub(crate) patched: bool,
}

/// What a write wants stored.
pub(crate) struct Draft {
    /// The text, without system properties.
    pub(crate) body: Body,
    pub(crate) id: Text,
    pub(crate) key: Epk,
    pub(crate) lifetime: Lifetime,
}

impl Item {
    pub(crate) fn new(draft: Draft, container: Rid, number: u64, etag: Etag) -> Self {
        let Draft { body, id, key, lifetime } = draft;
        Self {
            id,
            key,
            number,
            etag,
            lsn: 0,
            confirmed_at: etag.ts,
            subsecond_millis: 0,
            patched: false,
            lifetime,
            user_bytes: body.as_str().len() as u32,
            full_terms: NonZero::new(terms::of_everything(body.census())),
            document: body.into_item(Rid::child(container, ChildKind::Item, number), etag),
        }
    }

    pub(crate) fn load(state: ItemState, schema: &KeySchema) -> Self {
        let ItemState { number, lsn, etag, document } = state;
        let view = document.view();
        Self {
            id: view.get("id").and_then(JsonView::as_str).unwrap_or_default().into(),
            key: schema.hash(&schema.extract(view)),
            number,
            etag,
            lsn,
            lifetime: Lifetime::parse(view.get("ttl")).unwrap_or(Lifetime::Unset),
            confirmed_at: etag.ts,
            subsecond_millis: 0,
            patched: false,
            user_bytes: document.user_bytes() as u32,
            full_terms: None,
            document,
        }
    }

    pub(crate) fn state(&self) -> ItemState {
        ItemState {
            number: self.number,
            lsn: self.lsn,
            etag: self.etag,
            document: self.document.clone(),
        }
    }

    pub(crate) fn ts(&self) -> u32 {
        self.etag.ts
    }

    /// Whether it is stored only until the purge, or the delete of its key, gets to it.
    pub(crate) fn is_hidden(&self, definition: &Definition, now: u32) -> bool {
        self.is_expired(&definition.ttl, now) || self.is_being_deleted(definition)
    }

    pub(crate) fn is_being_deleted(&self, definition: &Definition) -> bool {
        definition.keys_being_deleted.get(&self.key).is_some_and(|end| self.number < *end)
    }

    /// Nothing marks an item as expired, so a change of policy hides or brings back items at once.
    pub(crate) fn is_expired(&self, ttl: &TtlPolicy, now: u32) -> bool {
        self.deadline(ttl).is_some_and(|deadline| u64::from(now) >= deadline)
    }

    /// The second at which the item expires, if it ever does.
    pub(crate) fn deadline(&self, ttl: &TtlPolicy) -> Option<u64> {
        let Lifetime::Secs(secs) = ttl.applied_to(self.lifetime) else { return None };
        Some(self.lifetime_start(ttl) + u64::from(secs))
    }

    /// The second from which the item's lifetime counts.
    pub(crate) fn lifetime_start(&self, ttl: &TtlPolicy) -> u64 {
        let stated = || ttl.base_path.as_ref()?.find(self.document.view())?.as_number();
        stated().map_or(self.ts(), |seconds| seconds.as_f64() as u32).into()
    }
}
