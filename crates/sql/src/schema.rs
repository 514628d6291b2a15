//! What a query is compiled against.

use crate::mask::Mask;
use crate::{ItemPath, SearchPolicy};

/// What the compiler needs to know of a container.
pub trait Schema {
    /// The query that defines the computed property of that name.
    fn computed_property(&self, name: &str) -> Option<&str>;

    /// Whether the indexing policy includes a path, which starts at a stored or a `computed` member.
    fn is_indexed(&self, path: &ItemPath, computed: bool) -> bool;

    /// Whether the policy has a full-text index on a stored path.
    fn has_text_index(&self, _path: &ItemPath) -> bool {
        false
    }

    fn has_spatial_index(&self, _path: &ItemPath) -> bool {
        false
    }

    fn search_policy(&self) -> &SearchPolicy {
        SearchPolicy::DEFAULT
    }

    /// What the query's rows must hide of each document.
    fn mask(&self) -> Option<&Mask> {
        None
    }
}

/// The schema of plain documents, with no index and no computed property.
#[derive(Clone, Copy, Debug)]
pub struct Schemaless;

impl Schema for Schemaless {
    fn computed_property(&self, _: &str) -> Option<&str> {
        None
    }

    fn is_indexed(&self, _: &ItemPath, _: bool) -> bool {
        false
    }
}
