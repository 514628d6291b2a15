//! Resource ids, in which the segments of a type and of a name take turns.

use crate::error::{Result, invalid};

pub const GROUP_TYPE: &str = "Microsoft.Resources/resourceGroups";

/// `below` is the id of a subscription, a group, or the resource that this one extends.
pub(crate) fn resource_id(below: &str, kind: &str, name: &str) -> Result<String> {
    if kind.eq_ignore_ascii_case(GROUP_TYPE) {
        return Ok(format!("{below}/resourceGroups/{name}"));
    }
    let mut kinds = kind.trim_end_matches('/').split('/');
    let mut id = format!("{below}/providers/{}", kinds.next().unwrap_or_default());
    let (kinds, names): (Vec<_>, Vec<_>) = (kinds.collect(), name.split('/').collect());
    if kinds.len() != names.len() || names.contains(&"") {
        let count = kinds.len();
        return invalid(format!("a name of the type {kind} has {count} parts, unlike '{name}'"));
    }
    for (kind, name) in kinds.into_iter().zip(names) {
        id.extend(["/", kind, "/", name]);
    }
    Ok(id)
}

/// The type and the last name in an id.
pub(crate) fn type_and_name(id: &str) -> (String, &str) {
    let name = id.rsplit('/').next().unwrap_or_default();
    let Some((_, rest)) = id.rsplit_once("/providers/") else {
        return (GROUP_TYPE.to_owned(), name);
    };
    let mut segments = rest.split('/');
    let namespace = segments.next();
    (namespace.into_iter().chain(segments.step_by(2)).collect::<Vec<_>>().join("/"), name)
}
