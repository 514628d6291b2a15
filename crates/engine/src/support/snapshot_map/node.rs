//! The nodes of a B+ tree, each shared with the tree's clones until it is written to.

use arrayvec::ArrayVec;
// With no weak references, it knows without an atomic write whether it is shared.
use triomphe::Arc;

/// Of the entries in a leaf, and of the children of a branch. With its header a node then takes the
/// room of 32, which is a size that allocators have. Tests get deep trees from few keys.
const WIDTH_MAX: usize = if cfg!(test) { 8 } else { 31 };
/// A narrower node joins a neighbour, if that leaves room to grow.
const WIDTH_MIN: usize = WIDTH_MAX / 4;
const SEARCH_STRIDE: usize = 4;

/// In key order, and in one allocation.
type Slots<T> = Arc<ArrayVec<T, WIDTH_MAX>>;

/// Never empty, except while it is being removed.
#[derive(Clone, Debug)]
pub(super) enum Node<K, V> {
    Leaf(Slots<(K, V)>),
    Branch(Slots<Subtree<K, V>>),
}

#[derive(Clone, Debug)]
pub(super) struct Subtree<K, V> {
    /// Above every key of the sibling before, and at or below every key here. A first child's is unused.
    floor: K,
    /// The number of entries.
    pub(super) len: usize,
    pub(super) node: Node<K, V>,
}

pub(super) enum Inserted<K, V> {
    Replaced(V),
    Added,
    /// Added, and the node's upper part has to become its next sibling.
    Split(Subtree<K, V>),
}

impl<K: Ord + Clone, V: Clone> Subtree<K, V> {
    pub(super) fn leaf(entries: ArrayVec<(K, V), WIDTH_MAX>) -> Self {
        Self {
            floor: entries[0].0.clone(),
            len: entries.len(),
            node: Node::Leaf(Arc::new(entries)),
        }
    }

    pub(super) fn branch(children: ArrayVec<Self, WIDTH_MAX>) -> Self {
        let (floor, len) = (children[0].floor.clone(), children.iter().map(|it| it.len).sum());
        Self { floor, len, node: Node::Branch(Arc::new(children)) }
    }

    /// Fills each level from the left, so that all nodes but the last are full.
    pub(super) fn of_sorted(entries: impl Iterator<Item = (K, V)>) -> Option<Self> {
        let mut level = Vec::from_iter(in_nodes(entries).map(Self::leaf));
        while level.len() > 1 {
            level = in_nodes(level.into_iter()).map(Self::branch).collect();
        }
        level.pop()
    }

    /// This subtree and those below it that could hold `key`, down to a leaf.
    fn path_to<'a>(&'a self, key: &K) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), move |parent| match &parent.node {
            Node::Leaf(_) => None,
            Node::Branch(children) => Some(&children[child_for(children, key)]),
        })
    }

    pub(super) fn get(&self, key: &K) -> Option<&V> {
        match &self.node {
            Node::Leaf(entries) => find(entries, key).ok().map(|at| &entries[at].1),
            Node::Branch(children) => children[child_for(children, key)].get(key),
        }
    }

    /// How many entries come before `key`, or with `inclusive` at or before it.
    pub(super) fn rank(&self, key: &K, inclusive: bool) -> usize {
        match &self.node {
            Node::Leaf(entries) => {
                find(entries, key).map_or_else(|at| at, |at| at + usize::from(inclusive))
            }
            Node::Branch(children) => {
                let at = child_for(children, key);
                let before: usize = children[..at].iter().map(|child| child.len).sum();
                before + children[at].rank(key, inclusive)
            }
        }
    }

    /// The leaf that has the entry of that rank, and the entry's place in it.
    pub(super) fn leaf_at(&self, mut rank: usize) -> (&[(K, V)], usize) {
        let children = match &self.node {
            Node::Leaf(entries) => return (entries, rank),
            Node::Branch(children) => children,
        };
        let mut at = 0;
        while rank >= children[at].len {
            rank -= children[at].len;
            at += 1;
        }
        children[at].leaf_at(rank)
    }

    /// `is_last` says that the tree has no key above this subtree.
    pub(super) fn insert(&mut self, key: K, value: V, is_last: bool) -> Inserted<K, V> {
        let upper = match &mut self.node {
            Node::Leaf(entries) => {
                let entries = Arc::make_mut(entries);
                match find(entries, &key) {
                    Ok(at) => {
                        return Inserted::Replaced(std::mem::replace(&mut entries[at].1, value));
                    }
                    Err(at) => insert_or_split(entries, at, (key, value), is_last).map(Self::leaf),
                }
            }
            Node::Branch(children) => {
                let children = Arc::make_mut(children);
                let at = child_for(children, &key);
                let is_last_child = is_last && at + 1 == children.len();
                match children[at].insert(key, value, is_last_child) {
                    Inserted::Replaced(old) => return Inserted::Replaced(old),
                    Inserted::Added => None,
                    Inserted::Split(sibling) => {
                        insert_or_split(children, at + 1, sibling, is_last).map(Self::branch)
                    }
                }
            }
        };
        self.len = self.len + 1 - upper.as_ref().map_or(0, |upper| upper.len);
        upper.map_or(Inserted::Added, Inserted::Split)
    }

    pub(super) fn remove(&mut self, key: &K) -> Option<V> {
        let value = match &mut self.node {
            Node::Leaf(entries) => {
                let at = find(entries, key).ok()?;
                Arc::make_mut(entries).remove(at).1
            }
            Node::Branch(children) => {
                let children = Arc::make_mut(children);
                let at = child_for(children, key);
                let value = children[at].remove(key)?;
                Self::tidy(children, at);
                value
            }
        };
        self.len -= 1;
        Some(value)
    }

    /// Drops the child at `at` if it is empty, or joins it to a neighbour if it is narrow.
    fn tidy(children: &mut ArrayVec<Self, WIDTH_MAX>, at: usize) {
        if children[at].len == 0 {
            children.remove(at);
            return;
        }
        let joins = |lower: &usize| {
            let pair = children.get(*lower..*lower + 2);
            pair.is_some_and(|pair| pair[0].width() + pair[1].width() <= WIDTH_MAX - WIDTH_MIN)
        };
        if children[at].width() < WIDTH_MIN
            && let Some(lower) = [at.saturating_sub(1), at].into_iter().find(joins)
        {
            let upper = children.remove(lower + 1);
            children[lower].append(upper);
        }
    }

    fn width(&self) -> usize {
        match &self.node {
            Node::Leaf(_) => self.len,
            Node::Branch(children) => children.len(),
        }
    }

    fn append(&mut self, upper: Self) {
        self.len += upper.len;
        match (&mut self.node, upper.node) {
            (Node::Leaf(entries), Node::Leaf(more)) => {
                Arc::make_mut(entries).extend(Arc::unwrap_or_clone(more));
            }
            (Node::Branch(children), Node::Branch(more)) => {
                let mut more = Arc::unwrap_or_clone(more);
                more[0].floor = upper.floor;
                Arc::make_mut(children).extend(more);
            }
            _ => unreachable!("all leaves are at one depth"),
        }
    }

    /// Collects the leaves that are not also part of `other`.
    pub(super) fn unshared<'a>(&'a self, other: Option<&Self>, leaves: &mut Vec<&'a [(K, V)]>) {
        let (first_leaf, _) = self.leaf_at(0);
        let mut theirs = other.into_iter().flat_map(|other| other.path_to(&first_leaf[0].0));
        match &self.node {
            ours if theirs.any(|theirs| ours.is(&theirs.node)) => {}
            Node::Leaf(entries) => leaves.push(entries),
            Node::Branch(children) => children.iter().for_each(|it| it.unshared(other, leaves)),
        }
    }
}

impl<K, V> Node<K, V> {
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Leaf(ours), Self::Leaf(theirs)) => Arc::ptr_eq(ours, theirs),
            (Self::Branch(ours), Self::Branch(theirs)) => Arc::ptr_eq(ours, theirs),
            _ => false,
        }
    }
}

fn in_nodes<T>(mut slots: impl Iterator<Item = T>) -> impl Iterator<Item = ArrayVec<T, WIDTH_MAX>> {
    let nodes = std::iter::repeat_with(move || ArrayVec::from_iter(slots.by_ref().take(WIDTH_MAX)));
    nodes.take_while(|node| !node.is_empty())
}

/// Returns the upper part if there was no room.
fn insert_or_split<T>(
    slots: &mut ArrayVec<T, WIDTH_MAX>,
    at: usize,
    new: T,
    is_last: bool,
) -> Option<ArrayVec<T, WIDTH_MAX>> {
    if !slots.is_full() {
        slots.insert(at, new);
        return None;
    }
    let cut = match WIDTH_MAX - at {
        // Keys that only rise, as numbers and LSNs do, leave full nodes behind them.
        0 if is_last => at,
        // Elsewhere no node starts out narrow, or keys that fall would each leave one behind.
        later if later < WIDTH_MIN => WIDTH_MAX - WIDTH_MIN,
        // Keys may rise in many places. If this is one, its next key will come last in the node.
        later if later <= WIDTH_MAX / 2 => {
            let upper = slots.drain(at..).collect();
            slots.push(new);
            return Some(upper);
        }
        _ => WIDTH_MAX / 2,
    };
    let mut upper: ArrayVec<T, WIDTH_MAX> = slots.drain(cut..).collect();
    if at < cut {
        slots.insert(at, new);
    } else {
        upper.insert(at - cut, new);
    }
    Some(upper)
}

fn child_for<K: Ord, V>(children: &[Subtree<K, V>], key: &K) -> usize {
    count_leading(&children[1..], |child| child.floor <= *key)
}

fn find<K: Ord, V>(entries: &[(K, V)], key: &K) -> Result<usize, usize> {
    let at = count_leading(entries, |(found, _)| found < key);
    if entries.get(at).is_some_and(|(found, _)| found == key) { Ok(at) } else { Err(at) }
}

/// Steps forward rather than halving: the processor then fetches a node that is not in its cache
/// all at once, instead of waiting for each probe in turn.
fn count_leading<T>(sorted: &[T], is_before: impl Fn(&T) -> bool) -> usize {
    let strides = sorted.chunks_exact(SEARCH_STRIDE);
    let passed = strides.take_while(|stride| stride.last().is_some_and(&is_before)).count();
    let passed = passed * SEARCH_STRIDE;
    passed + sorted[passed..].iter().take_while(|slot| is_before(slot)).count()
}
