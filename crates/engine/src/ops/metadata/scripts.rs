use cosmolite_model::ChildKind;
use cosmolite_model::limits::{STORED_PROCEDURES_MAX, UDFS_MAX};
use serde_json::{Value, json};

use super::body::Body;
use super::write::Edit;
use crate::catalog::Feed;
use crate::ops::scripts;
use crate::schema::keyword;
use crate::{Error, Resource, Result, Status};

const TRIGGER_MEMBERS: [(&str, &[&str]); 2] = [
    ("triggerType", &["Pre", "Post"]),
    ("triggerOperation", &["All", "Create", "Update", "Replace", "Delete", "Upsert"]),
];

/// Checks the body of a stored procedure, a trigger or a UDF.
pub(super) fn members(
    edit: &Edit<'_>,
    feed: Feed,
    kind: ChildKind,
    body: &Body,
    old: Option<&Resource>,
) -> Result<Value> {
    let source = body.required_text("body")?;
    let mut members = json!({ "body": source });
    if kind == ChildKind::Trigger {
        for (name, allowed) in TRIGGER_MEMBERS {
            // Clients expect their own spelling back.
            members[name] = body.required_text(name)?.into();
            keyword(&members[name], name, allowed)?;
        }
    }
    let count_max = match kind {
        ChildKind::StoredProcedure => STORED_PROCEDURES_MAX,
        ChildKind::Udf => UDFS_MAX,
        _ => usize::MAX,
    };
    if old.is_none() && edit.catalog.count(feed) >= count_max {
        let text =
            format!("A container holds at most {count_max} {}; delete some.", feed.kind.feed());
        return Err(Error::new(Status::Forbidden, text));
    }
    scripts::check(edit.account, source)?;
    Ok(members)
}
