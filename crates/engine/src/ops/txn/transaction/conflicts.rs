//! How the hub judges a change that another region has made.

use std::sync::Arc;

use cosmolite_model::{PropertyPath, Value};
use itertools::Itertools;

use super::{Transaction, unique_entries};
use crate::store::{Change, Item};
use crate::{Event, Result};

/// A change that met something at the hub which its region had not seen.
pub(crate) struct Conflict {
    pub(crate) incoming: Change,
    /// The hub's version of the same item.
    pub(crate) existing: Option<Arc<Item>>,
    /// The hub's other items that have the incoming id, or one of its unique values.
    pub(crate) rivals: Vec<Arc<Item>>,
}

impl Conflict {
    /// Whether the hub has deleted the item that the change updates.
    pub(crate) fn meets_tombstone(&self) -> bool {
        // An insert that lost has no version at the hub either, but the winner has its id.
        let has_namesake = self.rivals.iter().any(|rival| rival.id == self.incoming.item.id);
        self.incoming.replaces.is_some() && self.existing.is_none() && !has_namesake
    }
}

impl Transaction<'_> {
    /// Stages the change if the hub still holds the version that it was based on.
    pub(crate) fn adopt(&mut self, incoming: &Change) -> Option<Conflict> {
        let conflict = self.examine(incoming);
        let is_unchanged = match (&conflict.existing, &incoming.replaces) {
            (Some(existing), Some(base)) => existing.etag == base.etag,
            // The purge must not beat a later update.
            (None, Some(base)) => incoming.event != Event::Written || self.is_hidden(base),
            (existing, None) => existing.is_none(),
        };
        if is_unchanged && conflict.rivals.is_empty() {
            self.impose(conflict);
            return None;
        }
        Some(conflict)
    }

    /// The change beside what the hub holds, whether or not the two clash.
    pub(crate) fn examine(&self, incoming: &Change) -> Conflict {
        let rivals = match incoming.event {
            Event::Written => {
                self.holders(&incoming.item).into_iter().filter(|it| !self.is_hidden(it)).collect()
            }
            Event::Deleted | Event::Expired => Vec::new(),
        };
        let existing = self.current(incoming.item.number).filter(|item| !self.is_hidden(item));
        Conflict { incoming: incoming.clone(), existing, rivals }
    }

    /// Lets the higher number at `path` win. A delete beats any update, and a tie goes to the later
    /// write and then to the hub.
    pub(crate) fn last_writer_wins(&mut self, conflict: Conflict, path: &PropertyPath) {
        let mut theirs = conflict.existing.iter().chain(&conflict.rivals);
        let is_base = |item: &Item| {
            conflict.incoming.replaces.as_ref().is_some_and(|base| base.etag == item.etag)
        };
        let beats_all =
            theirs.all(|item| is_base(item) || beats(&conflict.incoming.item, item, path));
        drop(theirs);
        if conflict.incoming.event != Event::Written || (beats_all && !conflict.meets_tombstone()) {
            self.impose(conflict);
        }
    }

    /// Merges two patches of one item, and says whether it did. Where both changed the same path,
    /// the last writer at `path` wins; without one, that is a conflict like any other.
    pub(crate) fn merge_patches(
        &mut self,
        conflict: &Conflict,
        path: Option<&PropertyPath>,
    ) -> Result<bool> {
        let Conflict {
            incoming: Change { item, replaces: Some(base), .. },
            existing: Some(existing),
            ..
        } = conflict
        else {
            return Ok(false);
        };
        if !(item.patched && existing.patched && conflict.incoming.event == Event::Written) {
            return Ok(false);
        }
        let tree = |item: &Item| {
            cosmolite_model::json::parse(format!("{}}}", item.document.user_members()).as_bytes())
        };
        let incoming_wins = path.map(|path| beats(item, existing, path));
        let Some(merged) = merge(&tree(base)?, &tree(item)?, &tree(existing)?, incoming_wins)
        else {
            return Ok(false);
        };
        let written = self.draft(merged.to_string().as_bytes());
        Ok(written.and_then(|draft| self.write(draft, Some(Arc::clone(existing)), true)).is_ok())
    }

    /// Stages the incoming change, and removes whatever stands in its way.
    fn impose(&mut self, Conflict { incoming, .. }: Conflict) {
        let stored = self.current(incoming.item.number);
        if incoming.event != Event::Written {
            return stored
                .into_iter()
                .for_each(|item| self.stage(Change::removal(Event::Deleted, item)));
        }
        for holder in self.holders(&incoming.item) {
            let event = if self.is_hidden(&holder) { Event::Expired } else { Event::Deleted };
            self.stage(Change::removal(event, holder));
        }
        self.stage(Change { replaces: stored, ..incoming });
    }

    /// The other items, expired or not, that have this one's id or one of its unique values.
    fn holders(&self, item: &Item) -> Vec<Arc<Item>> {
        let entries = unique_entries(&self.lease.definition, &item.id, item.document.view());
        let holders = entries.filter_map(|entry| self.holder(&entry));
        holders
            .filter(|holder| holder.number != item.number)
            .unique_by(|holder| holder.number)
            .collect()
    }
}

fn beats(incoming: &Item, at_hub: &Item, path: &PropertyPath) -> bool {
    let rank = |item: &Item| {
        let number = path.find(item.document.view()).and_then(|value| value.as_number());
        (Value::from(number.map(Value::Number)), item.ts(), item.subsecond_millis)
    };
    rank(incoming) > rank(at_hub)
}

/// What `base` becomes with the changes of both sides. An array counts as one value.
fn merge(
    base: &Value,
    incoming: &Value,
    at_hub: &Value,
    incoming_wins: Option<bool>,
) -> Option<Value> {
    match (incoming, at_hub) {
        _ if incoming == base || incoming == at_hub => Some(at_hub.clone()),
        _ if at_hub == base => Some(incoming.clone()),
        (Value::Object(ours), Value::Object(theirs)) => {
            let member = |name: &cosmolite_model::Text| {
                let [base, incoming, at_hub] =
                    [base, incoming, at_hub].map(|it| it.get(name).unwrap_or(&Value::Undefined));
                Some((name.clone(), merge(base, incoming, at_hub, incoming_wins)?))
            };
            let members: Option<Vec<_>> =
                theirs.keys().chain(ours.keys()).unique().map(member).collect();
            let kept = members?.into_iter().filter(|(_, value)| *value != Value::Undefined);
            Some(kept.collect::<cosmolite_model::Object>().into())
        }
        _ => incoming_wins.map(|wins| if wins { incoming } else { at_hub }.clone()),
    }
}
