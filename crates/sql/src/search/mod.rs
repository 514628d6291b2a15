//! The mathematics of vector, full-text and spatial search, which knows nothing of queries.
//!
//! `functions` offers it to queries, `bind::search` fills in the container's [`SearchPolicy`],
//! `exec::ranked` runs `ORDER BY RANK` in one partition, and `plan::hybrid` across many.

mod language;
mod quantized;
pub(crate) mod spatial;
pub(crate) mod text;
mod vector;

pub use self::language::Language;
pub(crate) use self::quantized::Probe;
pub use self::quantized::Quantized;
pub use self::spatial::{Bounds, ShapePath};
pub use self::text::{Term, TextPath, Words};
pub use self::vector::{Metric, VECTOR_DATA_TYPES, Vector};
use crate::ItemPath;

/// The settings of a container that change what the search functions compute.
#[derive(Clone, Debug)]
pub struct SearchPolicy {
    pub metrics: Vec<(ItemPath, Metric)>,
    pub languages: Vec<(ItemPath, Language)>,
    pub default_language: Language,
    /// Coordinates lie on a plane, not on the Earth.
    pub planar: bool,
}

impl SearchPolicy {
    pub const DEFAULT: &Self = &Self {
        metrics: Vec::new(),
        languages: Vec::new(),
        default_language: Language::ENGLISH,
        planar: false,
    };
}
