//! A batch's operations and their results: as HybridRow for the .NET SDK, and as JSON for the
//! others. No header names the format, and the reply has that of the request.

mod json;
mod rows;

use bytes::Bytes;
use cosmolite_engine::{
    BatchEntry, BatchResult, Conditions, Error, ItemAction, ItemOperation, Name, Result,
};
use cosmolite_model::PartitionKey;

use serde::Deserialize;

use super::Call;
use crate::codec::hybridrow;

/// The entries share the memory of the call's body.
pub(crate) fn decode(call: &Call<'_>) -> Result<Vec<BatchEntry>> {
    let minimal = call.headers.prefers_minimal();
    if is_in_rows(call) {
        rows::decode(&call.body, minimal)
    } else {
        json::decode(&call.json_body()?, minimal)
    }
}

pub(crate) fn encode(call: &Call<'_>, results: &[BatchResult]) -> Vec<u8> {
    if is_in_rows(call) { rows::encode(results) } else { json::encode(results) }
}

pub(crate) fn is_in_rows(call: &Call<'_>) -> bool {
    hybridrow::is_stream(&call.body)
}

#[derive(Clone, Copy, Deserialize)]
enum OperationType {
    Create,
    Upsert,
    Read,
    Replace,
    Patch,
    Delete,
}

/// What both formats say of an operation.
struct Sent<'a> {
    operation_type: OperationType,
    id: Option<&'a str>,
    /// The key has the form of the header.
    partition_key: Option<&'a str>,
    conditions: Conditions,
    body: Option<Bytes>,
    minimal: bool,
}

impl Sent<'_> {
    fn into_entry(self) -> Result<BatchEntry> {
        let Self { operation_type, id, partition_key, mut conditions, body, minimal } = self;
        // SDKs have one etag for an operation. On a read it asks for a 304, as in Direct mode.
        if matches!(operation_type, OperationType::Read) {
            conditions.if_none_match = conditions.if_none_match.or(conditions.if_match.take());
        }
        let name = || id.map(Name::from).ok_or_else(|| Error::missing_property("id"));
        let body = || body.ok_or_else(|| Error::missing_property("resourceBody"));
        let action = match operation_type {
            OperationType::Create => ItemAction::Create { body: body()? },
            OperationType::Upsert => ItemAction::Upsert { body: body()? },
            OperationType::Read => ItemAction::Read { name: name()? },
            OperationType::Replace => ItemAction::Replace { name: name()?, body: body()? },
            OperationType::Patch => ItemAction::Patch { name: name()?, body: body()? },
            OperationType::Delete => ItemAction::Delete { name: name()? },
        };
        let key = partition_key.map(PartitionKey::parse).transpose()?;
        Ok(BatchEntry { key, operation: ItemOperation { action, conditions }, minimal })
    }
}
