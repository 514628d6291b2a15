//! Masks the items in a reply. A query masks its own rows, and a script is handed masked items.

use cosmolite_model::Document;
use cosmolite_sql::Mask;

use crate::{Error, Outcome, Status};

/// Masks the item of a point operation, or those of a batch.
pub(crate) fn masked_outcome(mut outcome: Outcome, mask: Option<&Mask>) -> Outcome {
    match &mut outcome {
        _ if mask.is_none() => {}
        Outcome::Resource(reply) => reply.document = masked(&reply.document, mask),
        Outcome::Batch { results, .. } => {
            let shown = results.iter_mut().filter_map(|result| result.document.as_mut());
            shown.for_each(|document| *document = masked(document, mask));
        }
        _ => {}
    }
    outcome
}

pub(crate) fn masked(document: &Document, mask: Option<&Mask>) -> Document {
    match mask {
        Some(mask) => Document::from_stored(&mask.apply(&document.view().to_value()).to_string()),
        None => document.clone(),
    }
}

/// For the feeds that the service does not mask.
pub(crate) fn needs_unmask(feed: &str) -> Error {
    let text = format!(
        "The container has a data masking policy, so reading {feed} needs the action \
         Microsoft.DocumentDB/databaseAccounts/sqlDatabases/containers/items/unmask."
    );
    Error::plain(Status::Forbidden, text)
}
