//! All of a container that a query or a feed reads.

use std::ops::Range;
use std::sync::Arc;

use cosmolite_model::{Epk, EpkRange, SessionToken};

use super::{COMMITS_PER_LATCH, Change, Item, LocalLsns, Partition};
use crate::schema::Definition;
use crate::{Event, RangePosition, RegionId, Usage};

/// A partition that is shared with snapshots until it is written to.
pub(crate) type SharedPartition = triomphe::Arc<Partition>;

/// The point in a container's history at which a request read or wrote.
#[derive(Clone, Debug)]
pub(crate) struct Observed {
    pub(crate) range: RangePosition,
    pub(crate) local_lsns: LocalLsns,
    pub(crate) usage: Usage,
    /// The reply may be sent once the journal is durable up to here.
    pub(crate) journal_position: u64,
}

/// A clone is a consistent snapshot, and takes time in the number of physical partitions only.
#[derive(Clone, Debug)]
pub(crate) struct Contents {
    pub(crate) definition: Arc<Definition>,
    /// The partitions in key order. Together they cover every key.
    pub(crate) partitions: Vec<SharedPartition>,
    /// The sums over the partitions, which every reply reports.
    pub(crate) usage: Usage,
    /// The journal's position after the last change to the definition or the key ranges.
    pub(crate) layout_position: u64,
    pub(crate) local_lsns: LocalLsns,
}

impl Contents {
    /// The partitions must be empty.
    pub(crate) fn new(
        definition: Arc<Definition>,
        partitions: impl Iterator<Item = Partition>,
    ) -> Self {
        let partitions = partitions.map(SharedPartition::new).collect();
        let (usage, local_lsns) = Default::default();
        Self { definition, partitions, usage, layout_position: 0, local_lsns }
    }

    /// Gives empty contents their items, which come by number.
    pub(super) fn fill(&mut self, items: &[Arc<Item>]) {
        let mut by_partition = vec![Vec::new(); self.partitions.len()];
        for item in items {
            by_partition[self.partition_index(&item.key)].push(Arc::clone(item));
        }
        for (partition, items) in self.partitions.iter_mut().zip(by_partition) {
            SharedPartition::make_mut(partition).fill(items, &self.definition.ttl);
            self.usage.item_bytes += partition.item_bytes;
        }
        self.usage.items = items.len() as u64;
    }

    pub(crate) fn partition_index(&self, key: &Epk) -> usize {
        self.partitions[1..].partition_point(|partition| partition.range.keys.start <= *key)
    }

    pub(crate) fn partition_of(&self, key: &Epk) -> &Partition {
        &self.partitions[self.partition_index(key)]
    }

    pub(crate) fn partition_with_id(&self, id: u32) -> Option<&SharedPartition> {
        self.partitions.iter().find(|partition| partition.range.id == id)
    }

    pub(super) fn partition_mut(&mut self, index: usize) -> &mut Partition {
        SharedPartition::make_mut(&mut self.partitions[index])
    }

    /// The partitions that serve these keys. There is at least one.
    pub(crate) fn partitions_over(&self, keys: &EpkRange) -> Range<usize> {
        let first = self.partition_index(&keys.start);
        let later = &self.partitions[first + 1..];
        first..first + 1 + later.partition_point(|partition| partition.range.keys.start < keys.end)
    }

    /// Range ids never fall, so this also tells one layout from the next.
    pub(crate) fn next_range_id(&self) -> u32 {
        self.partitions.iter().map(|partition| partition.range.id + 1).max().unwrap_or(0)
    }

    /// How many commits long work may make before it lets the waiting readers in.
    pub(crate) fn commits_per_latch(&self) -> usize {
        let upkeep = self.partitions.iter().map(|partition| partition.indexes.upkeep());
        COMMITS_PER_LATCH.div_ceil(upkeep.max().unwrap_or(1))
    }

    pub(crate) fn highest_lsn(&self) -> u64 {
        self.partitions.iter().map(|partition| partition.lsn).max().unwrap_or(0)
    }

    /// What a read of these partitions depends on. The reply names the first.
    pub(crate) fn observe(&self, serving: Range<usize>) -> Observed {
        let serving = &self.partitions[serving];
        let positions = serving.iter().map(|partition| partition.journal_position);
        let journal_position = positions.fold(self.layout_position, u64::max);
        let (range, local_lsns) = (serving[0].position(), self.local_lsns.clone());
        Observed { range, local_lsns, usage: self.usage, journal_position }
    }

    /// Whether any of these partitions lacks what the token's holder has seen. With `tentative`,
    /// that includes the writes which satellites have taken.
    pub(crate) fn is_behind(
        &self,
        serving: Range<usize>,
        token: &SessionToken,
        tentative: bool,
    ) -> bool {
        let lacks =
            |&(region, lsn): &(u32, i64)| lsn > self.local_lsns.of(RegionId(region)).cast_signed();
        let lacks_tentative = tentative && token.regional.iter().any(lacks);
        // A range goes on from its parent's LSN, so a token from before a split still holds. So
        // does one from before a failover, since no LSN ever falls.
        self.partitions[serving].iter().any(|partition| {
            let is_meant = |id| partition.range.id == id || partition.range.parents.contains(&id);
            token.range.is_none_or(is_meant)
                && (lacks_tentative || token.global_lsn > partition.lsn.cast_signed())
        })
    }

    pub(crate) fn observe_key(&self, key: &Epk) -> Observed {
        let index = self.partition_index(key);
        self.observe(index..index + 1)
    }

    /// The item with this number in the logical partition `key`, expired or not.
    pub(crate) fn item(&self, key: &Epk, number: u64) -> Option<&Arc<Item>> {
        self.partition_of(key).by_number.get(&number).filter(|item| item.key == *key)
    }

    /// The items that have expired by `second` and are not yet purged.
    pub(crate) fn count_expired(&self, second: u32) -> usize {
        let ttl = &self.definition.ttl;
        self.partitions.iter().map(|part| part.expiry.count_expired(ttl, second.into())).sum()
    }

    /// Returns the version that the change replaces or removes.
    pub(crate) fn apply(&mut self, Change { event, item, .. }: &Change) -> Option<Arc<Item>> {
        let index = self.partition_index(&item.key);
        let (partition, ttl) =
            (SharedPartition::make_mut(&mut self.partitions[index]), &self.definition.ttl);
        self.usage.items -= partition.by_number.len() as u64;
        self.usage.item_bytes -= partition.item_bytes;
        let previous = match event {
            Event::Written => partition.put(item, ttl),
            Event::Deleted | Event::Expired => partition.remove(item.number, ttl),
        };
        self.usage.items += partition.by_number.len() as u64;
        self.usage.item_bytes += partition.item_bytes;
        previous
    }
}
