//! What the full-text and spatial indexes can say about which documents match a filter.

use super::Predicate;
use crate::search::{Bounds, ShapePath, Term, TextPath};

/// Holds for every document that matches a filter, and perhaps for others.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Search {
    /// A text at the path has each word of the term.
    Words(TextPath, Term),
    /// The bounds of a shape at the path meet these.
    Shapes(ShapePath, Bounds),
    /// This is a branch of an `OR` whose other branches search.
    Keys(Predicate),
    All(Vec<Search>),
    Any(Vec<Search>),
}

impl Search {
    /// Its parts that have no parts of their own.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::leaves).collect(),
            leaf => vec![leaf],
        }
    }
}
