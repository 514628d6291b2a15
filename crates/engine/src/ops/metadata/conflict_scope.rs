//! Conflicts belong to partitions, as items do, so a call on them may be about only some keys.

use cosmolite_model::{ChildKind, Document, EpkRange, RidKind};

use crate::catalog::{Catalog, Container, Entry, Feed};
use crate::ops::txn::scope;
use crate::{Result, Scope};

pub(super) struct ConflictScope<'a> {
    container: &'a Container,
    keys: EpkRange,
}

impl<'a> ConflictScope<'a> {
    /// `None` stands for the whole feed, which is all that any other kind of resource has.
    pub(super) fn of(catalog: &'a Catalog, feed: Feed, scope: &Scope) -> Result<Option<Self>> {
        let owner = feed.parent.filter(|_| feed.kind == RidKind::Child(ChildKind::Conflict));
        let Some(container) = owner.and_then(|rid| catalog.get(rid)?.container()) else {
            return Ok(None);
        };
        let keys = container.replica.read(|it| scope::resolve(container, it.contents(), scope))?;
        Ok((keys != EpkRange::full()).then_some(Self { container, keys }))
    }

    /// A conflict has the key of the item in its `content`.
    pub(super) fn holds(&self, conflict: &Entry) -> bool {
        let content = conflict.resource.document.view().get("content").and_then(|it| it.as_str());
        content.is_some_and(|text| {
            let (schema, item) = (&self.container.key.schema, Document::from_stored(&text));
            self.keys.contains(&schema.hash(&schema.extract(item.view())))
        })
    }
}
