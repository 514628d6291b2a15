//! Lists of item numbers in rising order, and their unions and intersections.
//!
//! A list can jump ahead, so an intersection costs no more than its shortest part, and a page
//! reads only as far as it needs.

use super::snapshot_map::Entries;

/// As an iterator it gives each number once.
pub(crate) struct Postings<'a> {
    /// Gives the least number at or above its argument, which never falls.
    seek: Box<dyn FnMut(u64) -> Option<u64> + 'a>,
    next: Option<u64>,
}

impl<'a> Postings<'a> {
    fn new(seek: impl FnMut(u64) -> Option<u64> + 'a) -> Self {
        Self { seek: Box::new(seek), next: Some(0) }
    }

    /// Every number there is.
    pub(crate) fn unbounded() -> Self {
        Self::new(Some)
    }

    /// The numbers must rise from one entry to the next.
    pub(crate) fn of_entries<K: Ord + Clone, V: Clone>(
        mut entries: Entries<'a, K, V>,
        number: impl Fn(&K) -> u64 + 'a,
    ) -> Self {
        Self::new(move |least| entries.seek(|key| number(key) < least).map(|(key, _)| number(key)))
    }

    pub(crate) fn of_unsorted(mut numbers: Vec<u64>) -> Self {
        numbers.sort_unstable();
        let mut at = 0;
        Self::new(move |least| {
            at += numbers[at..].iter().take_while(|number| **number < least).count();
            numbers.get(at).copied()
        })
    }

    /// Each part in turn jumps to the number that the others have reached, until all agree.
    pub(crate) fn intersection(parts: Vec<Self>) -> Self {
        Self::combined(parts, |parts, mut least| {
            let (mut agreeing, mut turn) = (0, 0);
            while agreeing < parts.len() {
                let found = parts[turn].seek(least)?;
                agreeing = if found == least { agreeing + 1 } else { 1 };
                (least, turn) = (found, if turn + 1 == parts.len() { 0 } else { turn + 1 });
            }
            Some(least)
        })
    }

    pub(crate) fn union(parts: Vec<Self>) -> Self {
        Self::combined(parts, |parts, least| parts.iter_mut().filter_map(|it| it.seek(least)).min())
    }

    fn combined(parts: Vec<Self>, seek: fn(&mut [Self], u64) -> Option<u64>) -> Self {
        match <[Self; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(mut parts) => Self::new(move |least| seek(&mut parts, least)),
        }
    }

    /// The least number at or above `least`. No later call may ask for a lower one.
    pub(crate) fn seek(&mut self, least: u64) -> Option<u64> {
        (self.seek)(least)
    }

    pub(crate) fn starting_at(self, first: u64) -> Self {
        Self { next: Some(first), ..self }
    }
}

impl Iterator for Postings<'_> {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        let found = self.next.and_then(|least| self.seek(least));
        self.next = found.and_then(|number| number.checked_add(1));
        found
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Postings;
    use crate::support::snapshot_map::SnapshotMap;

    #[test]
    fn they_combine_as_sets_do() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let mut set = || {
                let len = 1 << random.u8(..12);
                BTreeSet::from_iter((1..len).map(|_| random.u64(..3000)))
            };
            let (a, b, c) = (set(), set(), set());
            let [in_a, in_b] =
                [&a, &b].map(|it| SnapshotMap::from_sorted(it.iter().map(|n| (*n, ()))));
            let [of_a, of_b] = [&in_a, &in_b].map(|it| Postings::of_entries(it.iter(), |n| *n));
            let of_c = Postings::of_unsorted(c.iter().rev().chain(&c).copied().collect());
            let found = Postings::intersection(vec![of_a, Postings::union(vec![of_b, of_c])]);
            let first = random.u64(..1000);
            assert!(found.starting_at(first).eq((&a & &(&b | &c)).range(first..).copied()));
        }
    }
}
