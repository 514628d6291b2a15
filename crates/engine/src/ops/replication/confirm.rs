//! The hub's verdict on a tentative write.

use std::sync::Arc;

use super::{Delivery, Unresolved};
use crate::catalog::{Keys, notes};
use crate::ops::scripts;
use crate::ops::txn::transaction::Conflict;
use crate::ops::txn::{Call, Lease, LogicalKey, Transaction};
use crate::schema::ConflictPolicy;
use crate::store::{Item, Stamp, Tentative};
use crate::support::clock::Moment;
use crate::{Charge, Context, Error, Event, Result, ScriptKind};

impl Delivery<'_> {
    /// Commits what the container's policy keeps of the write, as of its arrival. Returns the
    /// conflicts that are left for the feed, or `None` if it could not have the write's key.
    pub(super) fn confirm(
        &self,
        tentative: &Arc<Tentative>,
        arrival_millis: u64,
    ) -> Option<Option<Unresolved>> {
        let Self { shared, catalog, container, .. } = *self;
        let context = Context::default();
        let mut call = Call::at_hub(shared, catalog, container, &context);
        call.now = Moment { millis: arrival_millis, ..self.now };
        let keys = (!self.holds_keys).then(|| Keys::One(tentative.key().clone()));
        let stamp = Stamp { millis: arrival_millis, ..tentative.stamp };
        let lease = Lease::for_replication(&call, keys, stamp)?;

        let _atomic = shared.recorder.group();
        let conflicts =
            resolve(&mut call, &lease, tentative, catalog.properties.topology.multi_write).ok()?;
        self.charge(call.route.region, tentative.key(), stamp.charge, arrival_millis);
        let lsns = container
            .replica
            .finish_tentative(lease.generation, Stamp { charge: Charge::ZERO, ..stamp })
            .ok()?;
        notes::put_local_lsns(&shared.recorder, container.rid(), &lsns);
        if conflicts.is_empty() {
            notes::remove_tentative(&shared.recorder, container.rid(), tentative);
            return Some(None);
        }
        let lsn =
            container.replica.read(|state| state.contents().partition_of(tentative.key()).lsn);
        let losers = conflicts.into_iter().map(|conflict| conflict.incoming).collect();
        Some(Some(Unresolved {
            container: container.rid(),
            tentative: Arc::clone(tentative),
            losers,
            lsn,
        }))
    }
}

/// Returns the conflicts that the policy does not settle.
fn resolve(
    call: &mut Call<'_>,
    lease: &Lease<'_>,
    tentative: &Tentative,
    multi_write: bool,
) -> Result<Vec<Conflict>> {
    let schema = &call.container.key.schema;
    let value = schema.extract(tentative.changes[0].item.document.view());
    let key = || LogicalKey::new(value.clone(), tentative.key().clone());
    let mut transaction = Transaction::begin(call, lease, key());
    // With one write region, what a failover lost is only reported.
    if !multi_write {
        return Ok(tentative.changes.iter().map(|change| transaction.examine(change)).collect());
    }
    let policy = &lease.definition.conflicts;
    let mut left = Vec::new();
    for change in &tentative.changes {
        let Some(conflict) = transaction.adopt(change) else { continue };
        match policy {
            _ if transaction.merge_patches(&conflict, policy.path())? => {}
            ConflictPolicy::LastWriterWins(path) => transaction.last_writer_wins(conflict, path),
            ConflictPolicy::Custom(_) => left.push(conflict),
        }
    }
    transaction.commit(call)?;
    if let Some(procedure) = policy.procedure() {
        left.retain(|conflict| run_procedure(call, lease, key(), procedure, conflict).is_err());
    }
    Ok(left)
}

/// Calls it as `f(incoming, existing, isTombstone, conflicting)`.
fn run_procedure(
    call: &mut Call<'_>,
    lease: &Lease<'_>,
    key: LogicalKey,
    id: &str,
    conflict: &Conflict,
) -> Result<()> {
    let script =
        call.find_script(ScriptKind::StoredProcedure, &id.into()).and_then(|entry| entry.script());
    let text =
        |item: Option<&Arc<Item>>| item.map_or("null", |item| item.document.as_str()).to_owned();
    let incoming = (conflict.incoming.event == Event::Written).then_some(&conflict.incoming.item);
    let rivals: Vec<_> = conflict.rivals.iter().map(|rival| rival.document.as_str()).collect();
    let arguments = format!(
        "[{},{},{},[{}]]",
        text(incoming),
        text(conflict.existing.as_ref()),
        conflict.meets_tombstone(),
        rivals.join(",")
    );
    scripts::run_procedure(call, lease, key, script.ok_or_else(Error::not_found)?, arguments)
        .map(drop)
}
