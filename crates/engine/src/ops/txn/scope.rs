//! From the scope of a request to the keys that it is about.

use cosmolite_model::EpkRange;

use crate::catalog::Container;
use crate::store::Contents;
use crate::{Error, Result, Scope};

/// The keys that all of a scope's parts agree on. A client with a stale routing map is told so.
pub(crate) fn resolve(
    container: &Container,
    contents: &Contents,
    scope: &Scope,
) -> Result<EpkRange> {
    let find =
        |id| contents.partition_with_id(id).map(|it| &it.range.keys).ok_or_else(Error::range_gone);
    let named = scope.range_in(container.rid())?.map(find).transpose()?;
    if let (Some(named), Some(asked)) = (named, &scope.epk)
        && !named.covers(asked)
    {
        return Err(Error::range_gone());
    }
    let of_key = container.key.range(scope.key.as_ref())?;
    let parts = [named, scope.epk.as_ref(), of_key.as_ref()].into_iter().flatten();
    Ok(parts.fold(EpkRange::full(), |keys, part| keys.intersection(part)))
}
