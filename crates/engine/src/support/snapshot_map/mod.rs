//! A persistent B+ tree, which gives snapshots their low price.

mod node;

use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use self::node::{Inserted, Node, Subtree};

/// An ordered map whose clone takes constant time and never changes.
///
/// While no clone is alive a write copies nothing, and otherwise it copies the few nodes on its
/// way. That lets a query read one consistent state for seconds with no lock held.
#[derive(Clone, Debug)]
pub(crate) struct SnapshotMap<K, V> {
    root: Option<Subtree<K, V>>,
}

impl<K, V> Default for SnapshotMap<K, V> {
    fn default() -> Self {
        Self { root: None }
    }
}

impl<K: Ord + Clone, V: Clone> SnapshotMap<K, V> {
    /// The keys must rise.
    pub(crate) fn from_sorted(entries: impl IntoIterator<Item = (K, V)>) -> Self {
        Self { root: Subtree::of_sorted(entries.into_iter()) }
    }

    /// Of several entries with one key, any may be kept.
    pub(crate) fn of_unsorted(mut entries: Vec<(K, V)>) -> Self {
        entries.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
        entries.dedup_by(|(left, _), (right, _)| left == right);
        Self::from_sorted(entries)
    }

    pub(crate) fn len(&self) -> usize {
        self.root.as_ref().map_or(0, |root| root.len)
    }

    pub(crate) fn get(&self, key: &K) -> Option<&V> {
        self.root.as_ref()?.get(key)
    }

    /// Returns the value that was there.
    pub(crate) fn insert(&mut self, key: K, value: V) -> Option<V> {
        let Some(root) = &mut self.root else {
            self.root = Some(Subtree::leaf([(key, value)].into_iter().collect()));
            return None;
        };
        match root.insert(key, value, true) {
            Inserted::Replaced(old) => return Some(old),
            Inserted::Added => {}
            Inserted::Split(upper) => {
                *root = Subtree::branch([root.clone(), upper].into_iter().collect());
            }
        }
        None
    }

    pub(crate) fn remove(&mut self, key: &K) -> Option<V> {
        let root = self.root.as_mut()?;
        let value = root.remove(key)?;
        while let Node::Branch(children) = &root.node
            && let [only] = &children[..]
        {
            *root = only.clone();
        }
        self.root.take_if(|root| root.len == 0);
        Some(value)
    }

    pub(crate) fn iter(&self) -> Entries<'_, K, V> {
        self.range(..)
    }

    pub(crate) fn range(&self, bounds: impl RangeBounds<K>) -> Entries<'_, K, V> {
        let rank = |key, inclusive| self.root.as_ref().map_or(0, |root| root.rank(key, inclusive));
        let start = match bounds.start_bound() {
            Bound::Included(key) => rank(key, false),
            Bound::Excluded(key) => rank(key, true),
            Bound::Unbounded => 0,
        };
        let end = match bounds.end_bound() {
            Bound::Included(key) => rank(key, true),
            Bound::Excluded(key) => rank(key, false),
            Bound::Unbounded => self.len(),
        };
        Entries { root: self.root.as_ref(), ranks: start..end.max(start), front: &[], back: &[] }
    }

    /// The entries of the leaves that `other` does not share. If one map began as a clone of the
    /// other, they are few, and include every entry that differs.
    pub(crate) fn unshared_with(
        &self,
        other: &Self,
    ) -> impl Iterator<Item = &(K, V)> + use<'_, K, V> {
        let mut leaves = Vec::new();
        self.root.iter().for_each(|root| root.unshared(other.root.as_ref(), &mut leaves));
        leaves.into_iter().flatten()
    }
}

impl<K: Ord + Clone> SnapshotMap<K, ()> {
    pub(crate) fn of_keys(keys: Vec<K>) -> Self {
        Self::of_unsorted(keys.into_iter().map(|key| (key, ())).collect())
    }
}

impl<K: Ord + Clone, V> SnapshotMap<K, Arc<V>> {
    /// The values that `other` lacks, or has another version of.
    pub(crate) fn missing_from<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Arc<V>> {
        let is_in_other = |key, value| other.get(key).is_some_and(|it| Arc::ptr_eq(it, value));
        let unshared = self.unshared_with(other);
        unshared.filter(move |(key, value)| !is_in_other(key, value)).map(|(_, value)| value)
    }
}

/// An iterator that knows how many entries are left without visiting them.
#[derive(Clone)]
pub(crate) struct Entries<'a, K, V> {
    root: Option<&'a Subtree<K, V>>,
    ranks: Range<usize>,
    /// What is left of the leaves at the two ends. Either may reach beyond `ranks`.
    front: &'a [(K, V)],
    back: &'a [(K, V)],
}

impl<'a, K: Ord + Clone, V: Clone> Entries<'a, K, V> {
    /// Passes over the first entries, whose keys `is_before` holds for, and gives the next one
    /// without taking it. The time follows the logarithm of the distance.
    pub(crate) fn seek(&mut self, is_before: impl Fn(&K) -> bool) -> Option<&'a (K, V)> {
        let (root, mut stride) = (self.root?, 0);
        loop {
            let near = &self.front[..self.front.len().min(self.ranks.len())];
            let passed = near.iter().take_while(|(key, _)| is_before(key)).count();
            (self.ranks.start, self.front) = (self.ranks.start + passed, &self.front[passed..]);
            if passed < near.len() || self.ranks.is_empty() {
                return near.get(passed);
            }
            // The stride doubles for as long as it lands early, and then halves.
            let (leaf, at) = loop {
                stride = stride.min(self.ranks.len() - 1);
                let (leaf, at) = root.leaf_at(self.ranks.start + stride);
                if stride == 0 || is_before(&leaf[at].0) {
                    break (leaf, at);
                }
                stride = if stride > leaf.len() { stride / 2 } else { 0 };
            };
            (self.ranks.start, self.front) = (self.ranks.start + stride, &leaf[at..]);
            stride = 2 * stride + leaf.len();
        }
    }
}

impl<'a, K: Ord + Clone, V: Clone> Iterator for Entries<'a, K, V> {
    type Item = &'a (K, V);

    fn next(&mut self) -> Option<Self::Item> {
        let rank = self.ranks.next()?;
        if self.front.is_empty() {
            let (leaf, at) = self.root?.leaf_at(rank);
            self.front = &leaf[at..];
        }
        self.front.split_off_first()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.ranks.size_hint()
    }
}

impl<K: Ord + Clone, V: Clone> DoubleEndedIterator for Entries<'_, K, V> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let rank = self.ranks.next_back()?;
        if self.back.is_empty() {
            let (leaf, at) = self.root?.leaf_at(rank);
            self.back = &leaf[..=at];
        }
        self.back.split_off_last()
    }
}

impl<K: Ord + Clone, V: Clone> ExactSizeIterator for Entries<'_, K, V> {}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::SnapshotMap;

    fn assert_same(map: &SnapshotMap<u32, u32>, model: &BTreeMap<u32, u32>, low: u32, high: u32) {
        assert_eq!(map.len(), model.len());
        assert!(map.iter().map(|(key, value)| (key, value)).eq(model));
        assert!(map.range(low..high).rev().map(|(k, v)| (k, v)).eq(model.range(low..high).rev()));
        assert_eq!(map.range(low..=high).len(), model.range(low..=high).count());
        assert_eq!(map.range(high..low).len(), 0);
        assert_eq!(map.get(&low), model.get(&low));
    }

    #[test]
    fn agrees_with_a_btree_map_and_its_clones_stand_still() {
        let mut random = fastrand::Rng::with_seed(7);
        let (mut map, mut model) = (SnapshotMap::default(), BTreeMap::new());
        // Growing and shrinking in turn splits, joins and empties leaves.
        for insert_percent in [90, 10, 0, 70, 30, 100, 0] {
            let (clone, cloned_model) = (map.clone(), model.clone());
            for step in 0..6000 {
                let key = if insert_percent % 100 == 0 { step / 2 } else { random.u32(..3000) };
                if random.u32(..100) < insert_percent {
                    assert_eq!(map.insert(key, step), model.insert(key, step));
                } else {
                    assert_eq!(map.remove(&key), model.remove(&key));
                }
                if step % 200 == 0 {
                    assert_same(&map, &model, key, key + random.u32(..900));
                }
            }
            assert_same(&clone, &cloned_model, 100, 2000);
            let unshared: BTreeMap<_, _> = map.unshared_with(&clone).copied().collect();
            let mut changed =
                model.iter().filter(|(key, value)| cloned_model.get(key) != Some(value));
            assert!(changed.all(|(key, _)| unshared.contains_key(key)));
        }
    }

    #[test]
    fn a_write_beside_a_clone_copies_one_leaf() {
        let mut map = SnapshotMap::from_sorted((0..10_000).map(|key| (key, 0)));
        let clone = map.clone();
        map.insert(5003, 1);
        assert!(map.unshared_with(&clone).map(|(key, _)| *key).eq(5000..5008));
    }

    #[test]
    fn keys_that_fall_do_not_each_get_a_leaf() {
        for above in 0..16 {
            let mut map = SnapshotMap::of_keys((0..32).map(|key| (key, 0)).collect());
            for falling in (1..=1000).rev() {
                map.insert((above, falling), ());
            }
            let mut leaves = Vec::new();
            map.root.as_ref().unwrap().unshared(None, &mut leaves);
            assert!(leaves.len() <= map.len() / 2, "{above}: {}", leaves.len());
        }
    }
}
