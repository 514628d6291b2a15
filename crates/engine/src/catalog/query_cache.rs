//! The queries that were compiled last. A client sends the same body for each page and each key
//! range, and compiling is a third of what a small query costs. No result is kept.

use std::hash::BuildHasher;
use std::num::NonZero;
use std::sync::{Arc, Weak};

use cosmolite_sql::{Query, QuerySpec};
use foldhash::fast::RandomState;
use lru::LruCache;
use parking_lot::Mutex;

use crate::schema::Definition;

const QUERIES_MAX: NonZero<usize> = NonZero::new(512).expect("it is not zero");
/// A query is kept only if its body and its constants are smaller than this together.
const QUERY_BYTES_MAX: usize = 4096;

pub(crate) struct CompiledQuery {
    pub(crate) query: Query,
    pub(crate) text: String,
    /// The text without its values.
    pub(crate) shape: String,
}

impl CompiledQuery {
    pub(crate) fn new((query, spec): (Query, QuerySpec)) -> Arc<Self> {
        Arc::new(Self { query, shape: spec.shape(), text: spec.text })
    }
}

struct Entry {
    /// This keeps its address from being given to another definition.
    definition: Weak<Definition>,
    body: Box<[u8]>,
    compiled: Arc<CompiledQuery>,
}

pub(crate) struct QueryCache {
    /// They are keyed by a hash of the definition's address and the body.
    entries: Mutex<LruCache<u64, Entry, RandomState>>,
    hasher: RandomState,
}

impl Default for QueryCache {
    fn default() -> Self {
        let entries = Mutex::new(LruCache::with_hasher(QUERIES_MAX, RandomState::default()));
        Self { entries, hasher: RandomState::default() }
    }
}

impl QueryCache {
    pub(crate) fn get_or_compile<E>(
        &self,
        definition: &Arc<Definition>,
        body: &[u8],
        compile: impl FnOnce() -> Result<Arc<CompiledQuery>, E>,
    ) -> Result<Arc<CompiledQuery>, E> {
        let address = Arc::as_ptr(definition);
        let key = self.hasher.hash_one((address, body));
        let is_same = |entry: &&Entry| entry.definition.as_ptr() == address && *entry.body == *body;
        if let Some(entry) = self.entries.lock().get(&key).filter(is_same) {
            return Ok(Arc::clone(&entry.compiled));
        }
        let compiled = compile()?;
        if body.len() + compiled.query.constant_bytes() <= QUERY_BYTES_MAX {
            let (definition, compiled) = (Arc::downgrade(definition), Arc::clone(&compiled));
            let entry = Entry { definition, body: body.into(), compiled };
            let _freed_after_the_lock = self.entries.lock().push(key, entry);
        }
        Ok(compiled)
    }
}
