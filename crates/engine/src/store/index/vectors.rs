//! The vectors at one path, parsed once and kept for later queries.

use std::ops::Range;
use std::sync::Arc;

use cosmolite_sql::{ItemPath, Quantized, Vector};
use itertools::Itertools;

use super::{Buildable, Indexes};
use crate::store::Item;
use crate::support::postings::Postings;
use crate::support::snapshot_map::SnapshotMap;

/// A write beside a snapshot copies one block.
const BLOCK_ROWS_MAX: usize = 64;

/// Every item has a row, even one with no vector. The blocks are keyed by their first numbers.
#[derive(Clone, Debug)]
pub(crate) struct VectorIndex(SnapshotMap<u64, Arc<Block>>);

/// Some items by number, with their quantized vectors one after another for a search to run through.
#[derive(Clone, Debug, Default)]
struct Block {
    rows: Vec<Row>,
    codes: Vec<i8>,
}

#[derive(Clone, Debug)]
struct Row {
    number: u64,
    quantized: Quantized,
    exact: Option<Arc<Vector>>,
}

impl Block {
    fn place_of(&self, number: u64) -> Result<usize, usize> {
        self.rows.binary_search_by_key(&number, |row| row.number)
    }

    /// Where the codes of these rows are.
    fn codes_of(&self, rows: Range<usize>) -> Range<usize> {
        let before = |row| self.rows[..row].iter().map(|it: &Row| it.quantized.dimensions).sum();
        before(rows.start)..before(rows.end)
    }

    fn insert(&mut self, path: &ItemPath, item: &Item) {
        let exact = path.find(item.document.view()).and_then(Vector::from_text).map(Arc::new);
        let (quantized, codes) = exact.as_deref().map(Vector::quantized).unwrap_or_default();
        let (Ok(at) | Err(at)) = self.place_of(item.number);
        self.codes.splice(self.codes_of(at..at), codes);
        self.rows.insert(at, Row { number: item.number, quantized, exact });
    }

    fn split_off(&mut self, at: usize) -> Self {
        let codes = self.codes.split_off(self.codes_of(at..at).start);
        Self { rows: self.rows.split_off(at), codes }
    }
}

impl VectorIndex {
    pub(crate) fn get(&self, number: u64) -> Option<&Vector> {
        let (_, block) = self.0.range(..=number).next_back()?;
        block.rows[block.place_of(number).ok()?].exact.as_deref()
    }

    /// Visits the rows with these numbers. Returns false if it gave up because `should_stop` said so.
    pub(crate) fn visit(
        &self,
        mut numbers: Postings<'_>,
        should_stop: impl Fn() -> bool,
        visit: &mut dyn FnMut(u64, &Quantized, &[i8]),
    ) -> bool {
        let (mut blocks, mut wanted) = (self.0.iter(), numbers.seek(0));
        while let Some(number) = wanted
            && let Some((_, block)) = blocks.next()
        {
            if blocks.clone().next().is_some_and(|(next_first, _)| *next_first <= number) {
                continue;
            }
            if should_stop() {
                return false;
            }
            let mut codes = &block.codes[..];
            for Row { number, quantized, .. } in &block.rows {
                let own = codes.split_off(..quantized.dimensions).unwrap_or_default();
                if wanted.is_some_and(|wanted| wanted < *number) {
                    wanted = numbers.seek(*number);
                }
                if wanted == Some(*number) {
                    visit(*number, quantized, own);
                    wanted = numbers.seek(number + 1);
                }
            }
        }
        true
    }

    /// Takes out the block in which this number belongs.
    fn take(&mut self, number: u64) -> Block {
        let key = self.0.range(..=number).next_back().or(self.0.iter().next()).map(|(key, _)| *key);
        key.and_then(|key| self.0.remove(&key)).map(Arc::unwrap_or_clone).unwrap_or_default()
    }

    fn put(&mut self, block: Block) {
        if let Some(first) = block.rows.first() {
            self.0.insert(first.number, Arc::new(block));
        }
    }
}

impl Buildable for VectorIndex {
    type Subject = ItemPath;

    fn built(indexes: &Indexes) -> &[(ItemPath, Self)] {
        &indexes.vectors
    }

    fn built_mut(indexes: &mut Indexes) -> &mut Vec<(ItemPath, Self)> {
        &mut indexes.vectors
    }

    fn of_items<'a>(path: &ItemPath, items: impl Iterator<Item = &'a Item>) -> Self {
        let mut index = Self(SnapshotMap::default());
        for some in &items.chunks(BLOCK_ROWS_MAX) {
            let mut block = Block::default();
            some.for_each(|item| block.insert(path, item));
            index.put(block);
        }
        index
    }

    fn is_unchanged(path: &ItemPath, old: &Item, new: &Item) -> bool {
        path.is_unchanged(old.document.view(), new.document.view())
    }

    fn add(&mut self, path: &ItemPath, item: &Item) {
        let mut block = self.take(item.number);
        block.insert(path, item);
        if block.rows.len() > BLOCK_ROWS_MAX {
            // New items come last, and should leave full blocks behind them.
            let is_last = block.place_of(item.number) == Ok(BLOCK_ROWS_MAX);
            self.put(block.split_off(if is_last { BLOCK_ROWS_MAX } else { BLOCK_ROWS_MAX / 2 }));
        }
        self.put(block);
    }

    fn remove(&mut self, _: &ItemPath, item: &Item) {
        let mut block = self.take(item.number);
        if let Ok(at) = block.place_of(item.number) {
            block.codes.drain(block.codes_of(at..at + 1));
            block.rows.remove(at);
        }
        self.put(block);
    }
}
