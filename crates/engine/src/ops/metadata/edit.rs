//! One change to the catalog. It works on a copy, so a refusal leaves nothing behind.

use std::sync::Arc;

use cosmolite_model::limits::CATALOG_ENTRIES_MAX;
use cosmolite_model::{ChildKind, Rid, RidKind};
use serde_json::{Value, json};

use super::body::Body;
use super::{containers, offers};
use crate::catalog::{Catalog, Entry, Feed, Maintenance, Shared, Spec};
use crate::schema::{Definition, Script, check_supported, encryption, permission};
use crate::{Error, Name, Result, ScriptKind, Status, WantedThroughput};

pub(super) struct Edit<'a> {
    pub(super) shared: &'a Shared,
    pub(super) catalog: Catalog,
    pub(super) now: u32,
    pub(super) terms: Terms<'a>,
}

/// What goes with the body of a new resource.
#[derive(Default)]
pub(super) struct Terms<'a> {
    pub(super) api_version: Option<&'a str>,
    pub(super) throughput: Option<Result<WantedThroughput>>,
    /// It comes from a file, which may be an export that was made under laxer rules.
    pub(super) is_declared: bool,
}

/// Publishes what `change` does, unless it fails. More throughput then splits key ranges, before
/// this returns but with the catalog free.
pub(super) fn run<T>(
    shared: &Shared,
    terms: Terms<'_>,
    change: impl FnOnce(&mut Edit<'_>) -> Result<T>,
) -> Result<T> {
    publish(shared, terms, None, change)
}

/// As [`run`], for the end of work that has been allowed already.
pub(super) fn run_in_background(
    shared: &Shared,
    alone: &Maintenance<'_>,
    change: impl FnOnce(&mut Edit<'_>) -> Result<()>,
) -> Result<()> {
    publish(shared, Terms::default(), Some(alone), change)
}

fn publish<T>(
    shared: &Shared,
    terms: Terms<'_>,
    alone: Option<&Maintenance<'_>>,
    change: impl FnOnce(&mut Edit<'_>) -> Result<T>,
) -> Result<T> {
    let mut writer = shared.writer();
    shared.recorder.check_writable()?;
    let before = writer.draft();
    let mut edit =
        Edit { shared, catalog: before.clone(), now: shared.clock.now().second(), terms };
    let result = change(&mut edit)?;
    let changed: Vec<_> = edit.catalog.missing_from(&before).cloned().collect();
    if alone.is_none() && changed.iter().any(|entry| entry.provision().is_some()) {
        edit.catalog.check_total_throughput()?;
    }
    writer.publish(edit.catalog);
    drop(writer);
    changed
        .iter()
        .filter_map(|entry| entry.provision())
        .for_each(|it| shared.split_to_fit(it, alone));
    Ok(result)
}

impl Edit<'_> {
    /// Whether what the service does in the background is to take time. A file never waits.
    pub(super) fn is_slow(&self) -> bool {
        self.catalog.properties.options.features.slow_operations && !self.terms.is_declared
    }

    /// Creates a resource, or replaces `old`.
    pub(super) fn write(
        &mut self,
        feed: Feed,
        body: &Body,
        old: Option<&Entry>,
    ) -> Result<Arc<Entry>> {
        let rid = old.map_or_else(|| self.new_rid(feed), Entry::rid);
        // A container's settings are checked against those that it has, once they are parsed.
        let mut others = body.json.clone();
        others.as_object_mut().into_iter().for_each(|members| {
            members.retain(|name, _| Definition::member_names().all(|setting| setting != name));
        });
        check_supported(&others, None)?;
        match (feed.kind, old) {
            (RidKind::EncryptionKey, _) => self.put_encryption_key(rid, body, old),
            (RidKind::Database, _) => self.create_database(rid, body),
            (RidKind::Container, None) => containers::create(self, rid, body),
            (RidKind::Container, Some(old)) => containers::replace(self, old, body),
            (RidKind::Permission, _) => self.put_permission(rid, body),
            (RidKind::Child(kind), _) => self.put_script(rid, kind, body),
            (RidKind::User | RidKind::Offer, _) => self.put(rid, &body.id, &json!({}), Spec::Plain),
        }
    }

    fn create_database(&mut self, rid: Rid, body: &Body) -> Result<Arc<Entry>> {
        let refusal =
            "Shared throughput database creation is not supported for serverless accounts.";
        let offer = offers::requested(self, refusal)?;
        let database = self.put(rid, &body.id, &json!({}), Spec::Plain)?;
        if let Some(offer) = offer {
            offers::create(self, rid, offer)?;
        }
        Ok(database)
    }

    fn put_encryption_key(
        &mut self,
        rid: Rid,
        body: &Body,
        old: Option<&Entry>,
    ) -> Result<Arc<Entry>> {
        let mut members = encryption::parse_key(&body.json)?;
        let created = old.and_then(|old| old.resource.document.view().get("_cts")?.as_number());
        members["_cts"] = created.and_then(|it| it.as_i64()).unwrap_or(self.now.into()).into();
        self.put(rid, &body.id, &members, Spec::Plain)
    }

    fn put_permission(&mut self, rid: Rid, body: &Body) -> Result<Arc<Entry>> {
        let (grant, members) = permission::parse(rid, &body.json)?;
        let target = (grant.resource.trim_matches('/'), &grant.key);
        let mut grants = self.catalog.list(Feed::of(rid), 0).filter_map(|entry| entry.grant());
        if grants
            .any(|it| it.permission != rid && (it.resource.trim_matches('/'), &it.key) == target)
        {
            return Err(Error::conflict());
        }
        drop(grants);
        self.put(rid, &body.id, &members, Spec::Permission(grant))
    }

    fn put_script(&mut self, rid: Rid, kind: ChildKind, body: &Body) -> Result<Arc<Entry>> {
        let (script, members) = Script::parse(kind, &body.json)?;
        let feed = Feed::of(rid);
        let limit = ScriptKind::ALL
            .into_iter()
            .find(|it| it.rid_kind() == feed.kind)
            .map(ScriptKind::count_max);
        if let Some(limit) =
            limit.filter(|it| self.catalog.get(rid).is_none() && self.catalog.count(feed) >= *it)
        {
            let text =
                format!("A container holds at most {limit} {}; delete some.", feed.kind.feed());
            // Format 1 holds any number of triggers.
            self.refuse_unless_exported(
                Error::new(Status::Forbidden, text),
                body,
                kind == ChildKind::Trigger,
            )?;
        }
        if let Some(error) = &body.compile_error {
            // Format 1 holds text that is no function at all, which was stored without compiling it.
            let is_function = script.source.contains("function") || script.source.contains("=>");
            self.refuse_unless_exported(error.clone(), body, !is_function)?;
        }
        self.put(rid, &body.id, &members, Spec::Script(script))
    }

    /// Every export must load, so what one could hold gets a warning in place of the refusal.
    pub(super) fn refuse_unless_exported(
        &self,
        refusal: Error,
        body: &Body,
        could_be_exported: bool,
    ) -> Result<()> {
        if !(self.terms.is_declared && could_be_exported) {
            return Err(refusal);
        }
        tracing::warn!("'{}' has been loaded, but Azure would refuse it: {refusal}", body.id);
        Ok(())
    }

    /// Stores a new version of the resource with this rid, or its first.
    pub(super) fn put(
        &mut self,
        rid: Rid,
        id: &str,
        members: &Value,
        spec: Spec,
    ) -> Result<Arc<Entry>> {
        self.check_room(rid, id)?;
        let kept_sequence = self.catalog.get(rid).map(|old| old.resource.sequence);
        let sequence = kept_sequence.unwrap_or_else(|| self.catalog.next_sequence());
        let entry =
            Arc::new(Entry::new(rid, sequence, id, self.shared.ids.etag(self.now), members, spec)?);
        self.catalog.put(Arc::clone(&entry));
        Ok(entry)
    }

    /// This is the last check, since the service looks for a conflict only in a valid request.
    fn check_room(&self, rid: Rid, id: &str) -> Result<()> {
        let feed = Feed::of(rid);
        if self.catalog.find(feed, &Name::from(id)).is_some_and(|holder| holder.rid() != rid) {
            return Err(Error::conflict());
        }
        let is_counted = matches!(feed.kind, RidKind::Database | RidKind::Container);
        if is_counted
            && self.catalog.get(rid).is_none()
            && self.catalog.entry_count() >= CATALOG_ENTRIES_MAX
        {
            let text = format!(
                "An account holds at most {CATALOG_ENTRIES_MAX} databases and containers; delete some."
            );
            return Err(Error::new(Status::Forbidden, text));
        }
        Ok(())
    }

    pub(super) fn new_rid(&self, feed: Feed) -> Rid {
        let make = |number: u32| match (feed.kind, feed.parent) {
            (RidKind::Container, Some(database)) => Rid::container(database, number),
            (RidKind::EncryptionKey, Some(database)) => Rid::encryption_key(database, number),
            (RidKind::User, Some(database)) => Rid::user(database, number),
            (RidKind::Permission, Some(user)) => Rid::permission(user, number.into()),
            (RidKind::Child(kind), Some(container)) => Rid::child(container, kind, number.into()),
            (RidKind::Offer, _) => Rid::offer(number),
            _ => Rid::database(number),
        };
        self.shared.ids.rid(make, |rid| self.catalog.get(rid).is_some())
    }
}
