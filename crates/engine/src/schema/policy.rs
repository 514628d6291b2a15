//! What a container's definition means for a query.

use cosmolite_sql::{ItemPath, Mask, OrderKey, Schema, SearchPolicy, Step};

use super::{CompositeColumn, Definition};
use crate::{Error, Result};

impl Schema for Definition {
    fn computed_property(&self, name: &str) -> Option<&str> {
        self.computed.query(name)
    }

    fn is_indexed(&self, path: &ItemPath, computed: bool) -> bool {
        let Some(root) = self.usable_indexes().root() else { return false };
        if matches!(&path.0[..], [Step::Member(name)] if name == "id" || name == "_ts") {
            return true;
        }
        // The root's wildcard does not reach a computed property.
        let root = if computed { root.without_wildcard() } else { root };
        let end = path.0.iter().fold(root, |at, step| match step {
            Step::Member(name) => at.member(name),
            Step::Index(_) | Step::Each => at.element(),
        });
        end.includes_scalar()
    }

    fn has_text_index(&self, path: &ItemPath) -> bool {
        self.usable_indexes()
            .full_text_paths
            .iter()
            .any(|own| own.0.len() == path.0.len() && covers(own, path))
    }

    /// The service's default policy indexes shapes too, though it lists no spatial index.
    fn has_spatial_index(&self, path: &ItemPath) -> bool {
        self.is_indexed(path, false)
            || self.usable_indexes().spatial_paths.iter().any(|own| covers(own, path))
    }

    fn search_policy(&self) -> &SearchPolicy {
        &self.search
    }
}

/// Whether `path` is at or below a path of the policy, which cannot tell one element from another.
fn covers(own: &ItemPath, path: &ItemPath) -> bool {
    let is_alike = |pair| matches!(pair, (&Step::Each, &Step::Index(_))) || pair.0 == pair.1;
    own.0.len() <= path.0.len() && own.0.iter().zip(&path.0).all(is_alike)
}

/// A definition as it holds for one caller, whose rows may have to be masked.
pub(crate) struct ForCaller<'a>(pub(crate) &'a Definition, pub(crate) Option<&'a Mask>);

impl Schema for ForCaller<'_> {
    fn computed_property(&self, name: &str) -> Option<&str> {
        self.0.computed_property(name)
    }

    fn is_indexed(&self, path: &ItemPath, computed: bool) -> bool {
        self.0.is_indexed(path, computed)
    }

    fn has_text_index(&self, path: &ItemPath) -> bool {
        self.0.has_text_index(path)
    }

    fn has_spatial_index(&self, path: &ItemPath) -> bool {
        self.0.has_spatial_index(path)
    }

    fn search_policy(&self) -> &SearchPolicy {
        self.0.search_policy()
    }

    fn mask(&self) -> Option<&Mask> {
        self.1
    }
}

/// Refuses an `ORDER BY` that the policy has no index for. Gives the composite index, if it takes one.
pub(crate) fn check_order<'a>(
    definition: &'a Definition,
    order: &[OrderKey],
) -> Result<Option<&'a [CompositeColumn]>> {
    let is_rid = |path: &ItemPath| matches!(&path.0[..], [Step::Member(name)] if name == "_rid");
    match order {
        [] | [OrderKey { path: None, .. }] => Ok(None),
        _ if definition.usable_indexes().root().is_none() => Err(Error::bad_request(
            "Order-by is not supported with indexing mode 'none'. Change the indexing mode to \
             'consistent'.",
        )),
        [OrderKey { path: Some(path), .. }] if is_rid(path) => {
            Err(Error::bad_request("Primary key order-by is not supported."))
        }
        [OrderKey { path: Some(path), computed, .. }]
            if !path.0.is_empty() && definition.is_indexed(path, *computed) =>
        {
            Ok(None)
        }
        [_] => Err(Error::bad_request(
            "The index path corresponding to the specified order-by item is excluded.",
        )),
        _ => match definition.usable_indexes().composites.iter().find(|index| serves(index, order))
        {
            Some(index) => Ok(Some(index)),
            None => Err(Error::bad_request(
                "The order by query does not have a corresponding composite index that it can be \
                 served from.",
            )),
        },
    }
}

/// The same paths in the same order, with all directions equal or all reversed.
fn serves(index: &[CompositeColumn], order: &[OrderKey]) -> bool {
    let reversed = index[0].descending != order[0].descending;
    let fits = |(column, key): (&CompositeColumn, &OrderKey)| {
        (column.descending != key.descending) == reversed
            && key.path == Some(ItemPath::of_members(column.path.segments()))
    };
    index.len() == order.len() && index.iter().zip(order).all(fits)
}
