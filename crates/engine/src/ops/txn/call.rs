//! One request on one container, from its admission to its receipt.

use std::ops::Range;
use std::sync::Arc;

use cosmolite_model::{Epk, PartitionKey};

use super::scope;
use crate::access::AccessScope;
use crate::catalog::{Catalog, Container, Entry, Feed, Shared};
use crate::metering::cost;
use crate::store::{Contents, Observed, View};
use crate::support::clock::Moment;
use crate::{
    Charge, Consistency, Context, Error, Name, Principal, Receipt, Result, Scope, ScriptEngine,
    ScriptKind, Thread,
};

/// The key of a logical partition, and its hash.
pub(crate) struct LogicalKey {
    pub(crate) value: PartitionKey,
    pub(crate) epk: Epk,
}

pub(crate) struct Call<'a> {
    pub(crate) shared: &'a Shared,
    pub(crate) container: &'a Container,
    pub(crate) context: &'a Context,
    pub(crate) access: AccessScope,
    pub(crate) thread: Thread,
    /// The whole request sees one instant, so no item expires halfway through it.
    pub(crate) now: Moment,
    /// What scripts have logged, if the request asked for it.
    pub(crate) script_log: Option<String>,
    /// Only a read must have caught up with its session token.
    pub(crate) reads: bool,
    catalog: &'a Catalog,
    /// Where the request last read or wrote.
    observed: Option<Observed>,
    journal_position: u64,
    /// The budgets that [`Self::spend`] draws on.
    budgets: Range<usize>,
    over_budget: bool,
    charge: Charge,
}

impl<'a> Call<'a> {
    pub(crate) fn new(
        shared: &'a Shared,
        catalog: &'a Catalog,
        container: &'a Container,
        context: &'a Context,
        access: AccessScope,
        thread: Thread,
        reads: bool,
    ) -> Self {
        Self {
            shared,
            container,
            context,
            access,
            thread,
            now: shared.clock.now(),
            script_log: None,
            reads,
            catalog,
            observed: None,
            journal_position: catalog.state_position,
            budgets: 0..1,
            over_budget: false,
            charge: Charge::ZERO,
        }
    }

    pub(crate) fn consistency(&self) -> Consistency {
        self.context.consistency.unwrap_or(self.catalog.properties.consistency)
    }

    /// A script of the container, as it was when the request began.
    pub(crate) fn find_script(&mut self, kind: ScriptKind, name: &Name) -> Option<&'a Entry> {
        self.depend_on(self.catalog.resources_position);
        self.catalog.find(Feed::under(self.container.rid(), kind.rid_kind()), name).map(Arc::as_ref)
    }

    pub(crate) fn script_engine(&self) -> Result<&'a Arc<dyn ScriptEngine>> {
        let engine = self.shared.config.scripts.as_ref();
        engine.ok_or_else(|| Error::unsupported("running scripts without `Config::scripts`"))
    }

    /// What a read of many items may see. The caller may narrow its keys, and then admits it.
    pub(crate) fn view(&self, scope: &Scope) -> Result<View> {
        let contents =
            self.container.replica.read(|it| it.check_exists().map(|()| it.snapshot()))?;
        let keys = scope::resolve(self.container, &contents, scope)?;
        self.access.check_keys(&keys)?;
        Ok(View { contents, keys, now: self.now.second() })
    }

    pub(crate) fn admit_view(&mut self, view: &View) -> Result<()> {
        self.observe(view.observe());
        self.admit(&view.contents, view.contents.partitions_over(&view.keys))
    }

    pub(crate) fn logical_key(&self, given: Option<&PartitionKey>) -> Result<LogicalKey> {
        let value = self.container.key.whole(given)?;
        let epk = self.container.key.schema.hash(&value);
        self.access.check_key(&epk)?;
        Ok(LogicalKey { value, epk })
    }

    /// Admits work on one logical partition.
    pub(crate) fn admit_key(&mut self, given: Option<&PartitionKey>) -> Result<LogicalKey> {
        let key = self.logical_key(given)?;
        self.container.replica.read(|state| {
            state.check_exists()?;
            let index = state.contents().partition_index(&key.epk);
            let admission = self.admit(state.contents(), index..index + 1);
            // A request that goes on says for itself what it saw.
            admission.inspect_err(|_| {
                self.observe(state.observe_item(&key.epk, None, &self.shared.recorder));
            })
        })?;
        Ok(key)
    }

    /// The cost is not known yet, and work that has been admitted runs to its end.
    fn admit(&mut self, contents: &Contents, serving: Range<usize>) -> Result<()> {
        let tokens = self.context.session_tokens()?;
        if self.reads && self.consistency() == Consistency::Session {
            let partitions = &contents.partitions[serving.clone()];
            if tokens.iter().any(|token| partitions.iter().any(|it| it.is_behind(token))) {
                return Err(Error::session_not_available());
            }
        }
        let retry_after_ms;
        (self.budgets, retry_after_ms) =
            self.container.meter.admit(serving, contents.partitions.len(), self.now);
        let Some(retry_after_ms) = retry_after_ms else { return Ok(()) };
        self.over_budget = true;
        if self.catalog.properties.settings.throttle {
            self.charge += cost::THROTTLED;
            return Err(Error::throttled(retry_after_ms));
        }
        Ok(())
    }

    /// Notes a position that the request read at or wrote, for its session token.
    pub(crate) fn observe(&mut self, observed: Observed) {
        self.depend_on(observed.journal_position);
        let is_later = |old: &Observed| {
            old.range.id == observed.range.id && old.range.lsn > observed.range.lsn
        };
        self.observed = self.observed.filter(is_later).or(Some(observed));
    }

    /// Holds the reply back until the journal is durable up to this position.
    pub(crate) fn depend_on(&mut self, journal_position: u64) {
        self.journal_position = self.journal_position.max(journal_position);
    }

    /// Charges the budgets that were last admitted. The request must not yield after this.
    pub(crate) fn spend(&mut self, charge: Charge) {
        let throttle = self.catalog.properties.settings.throttle;
        self.container.meter.spend(self.budgets.clone(), charge, self.now, throttle);
        self.charge += charge;
    }

    pub(crate) fn check_nothing_spent(&self) {
        assert_eq!(self.charge, Charge::ZERO, "a request yielded after it had been charged");
    }

    pub(crate) fn finish(mut self) -> Receipt {
        self.container.count(|counters| {
            counters.requests += self.charge;
            counters.throttled += u64::from(self.over_budget);
        });
        // A token is only as good as its permission.
        if matches!(self.context.principal, Principal::ResourceToken(_)) {
            self.depend_on(self.catalog.resources_position);
        }
        let present_usage = || self.container.replica.read(|state| state.contents().usage);
        Receipt {
            charge: self.charge,
            owner: Some(Arc::clone(&self.container.owner)),
            range: self.observed.map(|observed| observed.range),
            usage: Some(self.observed.map_or_else(present_usage, |observed| observed.usage)),
            script_log: self.script_log,
            journal_position: self.journal_position,
            ..Receipt::default()
        }
    }
}
