use std::ops::Range;
use std::sync::Arc;

use cosmolite_model::{Epk, EpkRange, PartitionKey};

use super::{scope, session};
use crate::access::Reach;
use crate::catalog::Container;
use crate::metering::cost;
use crate::store::{Contents, View};
use crate::support::clock::Moment;
use crate::support::pace::Pace;
use crate::{Account, Charge, Consistency, Context, Error, Receipt, Result, Scope};

/// The key of a logical partition, and its hash.
pub(crate) struct LogicalKey {
    pub(crate) value: PartitionKey,
    pub(crate) epk: Epk,
}

/// One request on one container, from its admission to its receipt.
pub(crate) struct Call<'a> {
    pub(crate) account: &'a Account,
    pub(crate) container: &'a Container,
    pub(crate) context: &'a Context,
    pub(crate) reach: Reach,
    pub(crate) pace: Pace,
    /// The whole request sees one instant, so no item expires halfway through it.
    pub(crate) now: Moment,
    /// What scripts have logged, if the request asked for it.
    pub(crate) script_log: Option<String>,
    /// Only a read must have caught up with its session token.
    is_read: bool,
    throttle: bool,
    /// The first key that was admitted, which picks the range that the reply names.
    first_key: Option<Epk>,
    /// The budgets that [`Self::spend`] draws on.
    budgets: Range<usize>,
    over_budget: bool,
    charge: Charge,
}

impl<'a> Call<'a> {
    pub(crate) fn new(
        account: &'a Account,
        container: &'a Container,
        context: &'a Context,
        reach: Reach,
        pace: Pace,
        is_read: bool,
    ) -> Self {
        Self {
            account,
            container,
            context,
            reach,
            pace,
            now: account.clock.now(),
            script_log: None,
            is_read,
            throttle: account.settings().throttle,
            first_key: None,
            budgets: 0..1,
            over_budget: false,
            charge: Charge::ZERO,
        }
    }

    pub(crate) fn consistency(&self) -> Consistency {
        self.context.consistency.unwrap_or(self.account.config.consistency)
    }

    /// What a read of many items may see. The caller may narrow its keys, and then admits it.
    pub(crate) fn view(&self, scope: &Scope) -> Result<View> {
        let contents = self.container.snapshot();
        let keys = scope::resolve(self.container, &contents, scope)?;
        self.reach.check_keys(&keys)?;
        Ok(View { contents, keys, now: self.now.second() })
    }

    pub(crate) fn admit_view(&mut self, view: &View) -> Result<()> {
        self.admit_in(&view.contents, &view.keys)
    }

    /// Admits work on one logical partition.
    pub(crate) fn admit_key(&mut self, given: Option<&PartitionKey>) -> Result<LogicalKey> {
        let container = self.container;
        let value = container.key.whole(given)?;
        let epk = container.key.schema.hash(&value);
        self.reach.check_key(&epk)?;
        self.admit_in(container.store.read().contents(), &EpkRange::point(epk.clone()))?;
        Ok(LogicalKey { value, epk })
    }

    /// The cost is not known yet, and work that has been admitted runs to its end.
    fn admit_in(&mut self, contents: &Contents, keys: &EpkRange) -> Result<()> {
        self.first_key.get_or_insert_with(|| keys.start.clone());
        let serving = contents.partitions_over(keys);
        if let Some(token) = &self.context.session_token {
            let must_catch_up = self.is_read && self.consistency() == Consistency::Session;
            session::check(
                token,
                if must_catch_up { &contents.partitions[serving.clone()] } else { &[] },
            )?;
        }
        let meter = &self.container.meter;
        let budget = |index| meter.budget_index(index, contents.partitions.len());
        self.budgets = budget(serving.start)..budget(serving.end - 1) + 1;
        let Some(retry_after_ms) = meter.retry_after_ms(self.budgets.clone(), self.now) else {
            return Ok(());
        };
        self.over_budget = true;
        if self.throttle {
            self.charge += cost::THROTTLED;
            return Err(Error::throttled(retry_after_ms));
        }
        Ok(())
    }

    /// Charges the budgets that were last admitted. The request must not give up for its
    /// [`Pace`] after this.
    pub(crate) fn spend(&mut self, charge: Charge) {
        self.container.meter.spend(self.budgets.clone(), charge, self.now, self.throttle);
        self.charge += charge;
    }

    pub(crate) fn finish(self) -> Receipt {
        let mut tally = self.container.tally.lock();
        tally.requests += self.charge;
        tally.throttled += u64::from(self.over_budget);
        drop(tally);
        let store = self.container.store.read();
        let contents = store.contents();
        let serving =
            self.first_key.map(|key| &contents.partitions[contents.partition_index(&key)]);
        Receipt {
            charge: self.charge,
            owner: Some(Arc::clone(&self.container.owner)),
            range: serving.map(|partition| partition.position()),
            usage: Some(contents.usage()),
            script_log: self.script_log,
            ..Receipt::default()
        }
    }
}
