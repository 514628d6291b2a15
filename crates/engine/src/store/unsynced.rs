//! The commits that the journal has not made durable yet.
//!
//! No client may learn of a change that a crash could undo. With this a point read waits only for
//! the commit that it saw, however many others are on their way to the disk.

use std::collections::VecDeque;

use cosmolite_model::Epk;

/// The recent commits of one physical partition, oldest first.
#[derive(Clone, Default)]
pub(super) struct Unsynced {
    commits: VecDeque<Commit>,
    /// The logical partitions in which an id stopped existing, each with the LSN of that.
    removals: VecDeque<(Epk, u64)>,
}

#[derive(Clone, Copy)]
struct Commit {
    /// The partition's LSN before the commit.
    previous_lsn: u64,
    journal_position: u64,
}

impl Unsynced {
    /// `durable` is the position that the journal has reached on the disk.
    pub(super) fn add(&mut self, previous_lsn: u64, journal_position: u64, durable: u64) {
        self.commits.drain(..self.count_durable(durable));
        self.commits.push_back(Commit { previous_lsn, journal_position });
        let synced_lsn = self.commits[0].previous_lsn;
        self.removals.drain(..self.removals.partition_point(|(_, lsn)| *lsn <= synced_lsn));
    }

    pub(super) fn add_removal(&mut self, key: &Epk, lsn: u64) {
        match self.removals.back_mut() {
            Some((last_key, last_lsn)) if last_key == key => *last_lsn = lsn,
            _ => self.removals.push_back((key.clone(), lsn)),
        }
    }

    /// The LSN on which the absence of an id from this logical partition may depend.
    pub(super) fn last_removal(&self, key: &Epk) -> u64 {
        self.removals.iter().rfind(|(removed, _)| removed == key).map_or(0, |(_, lsn)| *lsn)
    }

    /// For a read that saw the commit with LSN `seen`: the journal position to wait for, and the
    /// LSN that is durable by then. `None` for the LSN means the partition's newest.
    pub(super) fn covering(&self, seen: u64, durable: u64) -> (u64, Option<u64>) {
        let needed = self.commits.partition_point(|commit| commit.previous_lsn < seen);
        let covered = needed.max(self.count_durable(durable));
        let position = needed.checked_sub(1).map_or(0, |last| self.commits[last].journal_position);
        (position, self.commits.get(covered).map(|next| next.previous_lsn))
    }

    fn count_durable(&self, durable: u64) -> usize {
        self.commits.partition_point(|commit| commit.journal_position <= durable)
    }
}
