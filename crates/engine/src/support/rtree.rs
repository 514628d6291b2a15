//! A persistent R-tree, which finds the items whose boxes meet a given one.
//!
//! Like a [`SnapshotMap`](super::snapshot_map::SnapshotMap), and unlike the R-trees of libraries,
//! it shares its nodes with its clones until they are written to.

use std::ops::ControlFlow;

use cosmolite_sql::Bounds;
use triomphe::Arc;

/// A fuller node is split. Tests get deep trees from few boxes.
const WIDTH_MAX: usize = if cfg!(test) { 4 } else { 16 };

/// The children of a node are all items or all nodes, and no node but the root is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct RTree(Vec<(Bounds, Child)>);

#[derive(Clone, Debug)]
enum Child {
    Item(u64),
    Node(Arc<RTree>),
}

impl RTree {
    pub(crate) fn of(items: impl Iterator<Item = (Bounds, u64)>) -> Self {
        let mut level = Vec::from_iter(items.map(|(bounds, number)| (bounds, Child::Item(number))));
        while level.len() > WIDTH_MAX {
            arrange(&mut level);
            level = level.chunks(WIDTH_MAX).map(|near| Self(near.to_vec()).into_child()).collect();
        }
        Self(level)
    }

    /// Visits the numbers in no order, until `visit` has had enough.
    pub(crate) fn search(
        &self,
        wanted: &Bounds,
        visit: &mut impl FnMut(u64) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut met = self.0.iter().filter(|(bounds, _)| bounds.meets(wanted));
        met.try_for_each(|(_, child)| match child {
            Child::Item(number) => visit(*number),
            Child::Node(node) => node.search(wanted, visit),
        })
    }

    pub(crate) fn insert(&mut self, bounds: Bounds, number: u64) {
        if let Some(sibling) = self.insert_below(bounds, number) {
            self.0 = vec![std::mem::take(self).into_child(), sibling.into_child()];
        }
    }

    /// Returns half of the node if it has become too full.
    fn insert_below(&mut self, bounds: Bounds, number: u64) -> Option<Self> {
        let cost =
            |(own, _): &(Bounds, Child)| (girth(&own.union(&bounds)) - girth(own), girth(own));
        let order = |left: &&mut _, right: &&mut _| cost(left).partial_cmp(&cost(right));
        match self.0.iter_mut().min_by(|left, right| order(left, right).expect("boxes are finite"))
        {
            Some((own, Child::Node(node))) => {
                let node = Arc::make_mut(node);
                let sibling = node.insert_below(bounds, number);
                *own = node.bounds();
                self.0.extend(sibling.map(Self::into_child));
            }
            _ => self.0.push((bounds, Child::Item(number))),
        }
        (self.0.len() > WIDTH_MAX).then(|| {
            cut(&mut self.0, WIDTH_MAX / 2);
            Self(self.0.split_off(WIDTH_MAX / 2))
        })
    }

    /// `bounds` must be those that the item was inserted with.
    pub(crate) fn remove(&mut self, bounds: &Bounds, number: u64) {
        if let Some(way) = self.way_to(bounds, number) {
            self.remove_at(&way);
        }
    }

    /// The place of each child on the way to the item, from the item up.
    fn way_to(&self, bounds: &Bounds, number: u64) -> Option<Vec<usize>> {
        self.0.iter().enumerate().find_map(|(at, (own, child))| {
            let mut way = match child {
                Child::Item(found) if *found == number => Vec::new(),
                Child::Node(node) if own.union(bounds) == *own => node.way_to(bounds, number)?,
                _ => return None,
            };
            way.push(at);
            Some(way)
        })
    }

    fn remove_at(&mut self, way: &[usize]) {
        let Some((&at, below)) = way.split_last() else { return };
        if let (own, Child::Node(node)) = &mut self.0[at] {
            let node = Arc::make_mut(node);
            node.remove_at(below);
            if !node.0.is_empty() {
                *own = node.bounds();
                return;
            }
        }
        self.0.swap_remove(at);
    }

    fn bounds(&self) -> Bounds {
        self.0.iter().fold(self.0[0].0, |all, (bounds, _)| all.union(bounds))
    }

    fn into_child(self) -> (Bounds, Child) {
        (self.bounds(), Child::Node(Arc::new(self)))
    }
}

/// Shapes lie on a surface, where boxes have no volume. So their sides measure them.
fn girth(bounds: &Bounds) -> f64 {
    (0..3).map(|axis| bounds.max[axis] - bounds.min[axis]).sum()
}

/// Orders the boxes so that each run of [`WIDTH_MAX`] lies close together.
fn arrange(children: &mut [(Bounds, Child)]) {
    if children.len() > WIDTH_MAX {
        let half = (children.len() / 2).next_multiple_of(WIDTH_MAX);
        cut(children, half);
        let (lower, upper) = children.split_at_mut(half);
        arrange(lower);
        arrange(upper);
    }
}

/// Parts the boxes at `at`, along the axis on which their middles are furthest apart.
fn cut(children: &mut [(Bounds, Child)], at: usize) {
    let middle = |(bounds, _): &(Bounds, Child), axis: usize| bounds.min[axis] + bounds.max[axis];
    let spreads = [0, 1, 2].map(|axis| {
        let middles = children.iter().map(|child| middle(child, axis));
        middles.clone().fold(f64::MIN, f64::max) - middles.fold(f64::MAX, f64::min)
    });
    let axis = (0..3).max_by(|a, b| spreads[*a].total_cmp(&spreads[*b])).unwrap_or(0);
    children.select_nth_unstable_by(at, |a, b| middle(a, axis).total_cmp(&middle(b, axis)));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn some_box(random: &mut fastrand::Rng) -> Bounds {
        let min = [(); 3].map(|()| f64::from(random.u8(..20)));
        Bounds { min, max: min.map(|low| low + f64::from(random.u8(..6))) }
    }

    #[test]
    fn agrees_with_a_list_and_its_clones_stand_still() {
        let random = &mut fastrand::Rng::with_seed(5);
        let mut model = BTreeMap::from_iter((0..300).map(|number| (number, some_box(random))));
        let mut tree = RTree::of(model.iter().map(|(number, bounds)| (*bounds, *number)));
        for insert_percent in [50, 0, 90, 10] {
            let before = (tree.clone(), model.clone());
            for _ in 0..3000 {
                let number = random.u64(..400);
                model.remove(&number).inspect(|bounds| tree.remove(bounds, number));
                if random.u8(..100) < insert_percent {
                    tree.insert(*model.entry(number).or_insert(some_box(random)), number);
                }
            }
            for (tree, model) in [(&before.0, &before.1), (&tree, &model)].repeat(20) {
                let (wanted, mut found) = (some_box(random), Vec::new());
                let visit = &mut |number| {
                    found.push(number);
                    ControlFlow::Continue(())
                };
                assert!(tree.search(&wanted, visit).is_continue());
                found.sort_unstable();
                assert!(
                    found.iter().eq(model.iter().filter(|it| it.1.meets(&wanted)).map(|it| it.0))
                );
            }
        }
    }
}
