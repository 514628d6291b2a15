use cosmolite_model::EpkRange;

use crate::catalog::Container;
use crate::ops::items::container_replaced;
use crate::store::Contents;
use crate::{Error, Result, Scope};

/// The keys that all of a scope's parts agree on. A client with a stale routing map is told so.
pub(crate) fn resolve(
    container: &Container,
    contents: &Contents,
    scope: &Scope,
) -> Result<EpkRange> {
    let named =
        scope.range_id.as_deref().map(|id| named_range(container, contents, id)).transpose()?;
    if let (Some(named), Some(asked)) = (named, &scope.epk)
        && !named.covers(asked)
    {
        return Err(Error::range_gone());
    }
    let of_key = container.key.range(scope.key.as_ref())?;
    let parts = [named, scope.epk.as_ref(), of_key.as_ref()].into_iter().flatten();
    Ok(parts.fold(EpkRange::full(), |keys, part| keys.intersection(part)))
}

fn named_range<'a>(
    container: &Container,
    contents: &'a Contents,
    header: &str,
) -> Result<&'a EpkRange> {
    let id = match header.split_once(',') {
        Some((rid, _)) if !container.has_rid(rid) => return Err(container_replaced()),
        Some((_, id)) => id,
        None => header,
    };
    let id = id.trim().parse().ok();
    let found = contents.partitions.iter().find(|partition| Some(partition.range.id) == id);
    found.map(|partition| &partition.range.keys).ok_or_else(Error::range_gone)
}
