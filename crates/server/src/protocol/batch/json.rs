//! A batch as a JSON array.

use bytes::Bytes;
use cosmolite_engine::{BatchEntry, BatchResult, Charge, Conditions, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{OperationType, Sent};

/// These are all the members that an SDK writes.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireOperation<'a> {
    operation_type: OperationType,
    id: Option<String>,
    /// The string holds the JSON of the header.
    partition_key: Option<String>,
    if_match: Option<String>,
    if_none_match: Option<String>,
    #[serde(borrow)]
    resource_body: Option<&'a RawValue>,
    minimal_return_preference: Option<bool>,
}

pub(super) fn decode(body: &Bytes, minimal: bool) -> Result<Vec<BatchEntry>> {
    let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let operations: Vec<WireOperation<'_>> =
        serde_json::from_slice(text).map_err(Error::invalid_input)?;
    operations.into_iter().map(|operation| operation.into_entry(body, minimal)).collect()
}

impl WireOperation<'_> {
    fn into_entry(self, batch: &Bytes, minimal: bool) -> Result<BatchEntry> {
        let sent = Sent {
            operation_type: self.operation_type,
            id: self.id.as_deref(),
            partition_key: self.partition_key.as_deref(),
            conditions: Conditions { if_match: self.if_match, if_none_match: self.if_none_match },
            body: self.resource_body.map(|raw| batch.slice_ref(raw.get().as_bytes())),
            minimal: minimal || self.minimal_return_preference == Some(true),
        };
        sent.into_entry()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WireResult<'a> {
    status_code: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    sub_status_code: Option<u32>,
    request_charge: Charge,
    #[serde(skip_serializing_if = "Option::is_none")]
    e_tag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after_milliseconds: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
}

pub(super) fn encode(results: &[BatchResult]) -> Vec<u8> {
    let mut json = vec![b'['];
    for (index, result) in results.iter().enumerate() {
        if index > 0 {
            json.push(b',');
        }
        let members = WireResult {
            status_code: result.status.code(),
            sub_status_code: result.substatus,
            request_charge: result.charge,
            e_tag: result.etag.map(|etag| etag.to_string()),
            retry_after_milliseconds: result.retry_after_ms,
            message: result.message.as_deref(),
        };
        serde_json::to_writer(&mut json, &members).expect("a result has only strings and numbers");
        // The object is reopened, since serde would parse the item again to embed it.
        if let Some(document) = &result.document {
            json.pop();
            json.extend_from_slice(b",\"resourceBody\":");
            json.extend_from_slice(document.as_ref());
            json.push(b'}');
        }
    }
    json.push(b']');
    json
}
