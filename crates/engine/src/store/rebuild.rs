//! Splitting a partition and building an index, both while reads and writes go on.

use std::sync::Arc;

use cosmolite_model::{EpkRange, Etag};

use super::index::Buildable;
use super::{
    COMMITS_PER_LATCH, Contents, Partition, Replica, SharedPartition, State, fetched_ahead,
};
use crate::support::recorder::Recorder;
use crate::{Error, Result};

/// This is far more than the highest throughput needs. It bounds splits on demand.
const PARTITIONS_MAX: usize = 1000;
/// Writers that keep ahead for this many rounds are stopped by the latch for the last.
const CATCH_UP_ROUNDS_MAX: usize = 16;

impl Replica {
    /// Halves the range with that id, or else the widest. Returns its place and the halves' ids.
    pub(crate) fn split(
        &self,
        range_id: Option<u32>,
        etag: Etag,
        recorder: &Recorder,
    ) -> Result<(usize, [u32; 2])> {
        let _layout_stays = self.rebuilding.lock();
        let (index, first_id) = self.read(|state| {
            Result::<_>::Ok((choose(state.contents(), range_id)?, state.contents().next_range_id()))
        })?;
        let definition = self.definition();
        let (version, ttl) = (definition.key.schema.version, &definition.ttl);
        self.rebuild(
            index,
            |whole| {
                whole.range.halves(first_id, etag, version).map(|range| whole.narrowed(range, ttl))
            },
            |halves, before, after| halves.iter_mut().for_each(|it| it.follow(before, after, ttl)),
            |state, halves| state.split(index, halves, recorder),
        )?;
        Ok((index, [first_id, first_id + 1]))
    }

    /// Gives the index to each partition over these keys that lacks it.
    pub(crate) fn build_index<I: Buildable>(&self, subject: &I::Subject, keys: &EpkRange) {
        let _one_at_a_time = self.rebuilding.lock();
        for index in self.read(|state| state.contents().partitions_over(keys)) {
            if self.read(|state| {
                state.contents().partitions[index].indexes.get::<I>(subject).is_some()
            }) {
                continue;
            }
            let built = self.rebuild(
                index,
                |partition| I::of_items(subject, fetched_ahead(partition.items()).map(|it| &**it)),
                |built, before, after| {
                    let (before, after) = (&before.by_number, &after.by_number);
                    before.missing_from(after).for_each(|gone| built.remove(subject, gone));
                    after.missing_from(before).for_each(|come| built.add(subject, come));
                },
                |state, built| {
                    let partition = Arc::make_mut(&mut state.contents).partition_mut(index);
                    partition.indexes.add(subject.clone(), built, partition.by_number.len());
                },
            );
            // The container has been deleted, which the query will find out for itself.
            if built.is_err() {
                return;
            }
        }
    }

    /// Builds something from a snapshot of the partition at `index`, and has it `follow` the writes
    /// made since. Only the last few of those, and `install`, hold the latch.
    fn rebuild<T>(
        &self,
        index: usize,
        build: impl FnOnce(&Partition) -> T,
        follow: impl Fn(&mut T, &Partition, &Partition),
        install: impl FnOnce(&mut State, T),
    ) -> Result<()> {
        let started_in = self.read(State::generation)?;
        let latest = |state: &State| {
            state.check_generation(started_in)?;
            Result::<_>::Ok(SharedPartition::clone(&state.contents().partitions[index]))
        };
        let mut seen = self.read(latest)?;
        let mut built = build(&seen);
        for _ in 0..CATCH_UP_ROUNDS_MAX {
            let next = self.read(latest)?;
            follow(&mut built, &seen, &next);
            let commits = next.lsn - std::mem::replace(&mut seen, next.clone()).lsn;
            if commits <= COMMITS_PER_LATCH as u64 {
                break;
            }
        }
        let mut unused = Some(built);
        let replaced = self.write(|state| {
            let last = latest(state)?;
            if let Some(mut built) = unused.take() {
                follow(&mut built, &seen, &last);
                install(state, built);
            }
            Result::<_>::Ok(last)
        })?;
        drop(self.garbage((replaced, seen)));
        Ok(())
    }
}

/// The place of the range to split.
fn choose(contents: &Contents, range_id: Option<u32>) -> Result<usize> {
    let ranges = contents.partitions.iter().map(|partition| &partition.range);
    let named =
        ranges.clone().enumerate().filter(|(_, range)| range_id.is_none_or(|id| id == range.id));
    // The low bits of a width are rounding, and would make the last range always the widest.
    let widest = named.rev().max_by_key(|(_, range)| (range.width() as f32).to_bits());
    let Some((index, range)) = widest else {
        let ids: Vec<_> = ranges.map(|range| range.id).collect();
        return Err(Error::plain_bad_request(format!(
            "No such key range; the ranges are {ids:?}."
        )));
    };
    if range.width() < 2 || ranges.len() >= PARTITIONS_MAX {
        return Err(Error::plain_bad_request("The key range cannot be split any further."));
    }
    Ok(index)
}
