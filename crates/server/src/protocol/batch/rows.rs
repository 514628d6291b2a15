//! A batch as a stream of HybridRow rows.

use bytes::Bytes;
use cosmolite_engine::{BatchEntry, BatchResult, Conditions, Error, Result};
use serde_json::json;

use super::{OperationType, Sent};
use crate::codec::hybridrow::{self, OPERATION, RESULT, Row, Scalar};
use crate::protocol::decode::json_text;

const RESOURCE_TYPE_ITEM: i32 = 2;

pub(super) fn decode(body: &Bytes, minimal: bool) -> Result<Vec<BatchEntry>> {
    let rows = hybridrow::read(&OPERATION, body).map_err(Error::invalid_input)?;
    rows.into_iter().map(|row| entry(row, body, minimal)).collect()
}

fn entry(row: Row<'_>, batch: &Bytes, minimal: bool) -> Result<BatchEntry> {
    let [operation_code, resource_type] = row.fixed;
    let [partition_key, effective_partition_key, id, binary_id, body] = row.variable;
    let [_indexing_directive, if_match, if_none_match, time_to_live, minimal_return] = row.sparse;
    if resource_type != Some(RESOURCE_TYPE_ITEM) {
        return Err(Error::invalid_input("a batch can only hold operations on items"));
    }
    if effective_partition_key.is_some() || binary_id.is_some() || time_to_live.is_some() {
        return Err(Error::unsupported(
            "effectivePartitionKey, binaryId or timeToLiveInSeconds on an operation of a batch",
        ));
    }
    let sent = Sent {
        operation_type: operation_type(operation_code)?,
        id: id.map(text).transpose()?,
        partition_key: partition_key.map(text).transpose()?,
        conditions: Conditions {
            if_match: if_match.map(etag).transpose()?,
            if_none_match: if_none_match.map(etag).transpose()?,
        },
        body: body.map(|body| json_text(batch.slice_ref(body))).transpose()?,
        minimal: minimal || minimal_return == Some(Scalar::Bool(true)),
    };
    sent.into_entry()
}

/// These are not the codes of RNTBD, even when that carries the batch.
fn operation_type(code: Option<i32>) -> Result<OperationType> {
    Ok(match code.ok_or_else(|| Error::missing_property("operationType"))? {
        0 => OperationType::Create,
        1 => OperationType::Patch,
        2 => OperationType::Read,
        4 => OperationType::Delete,
        5 => OperationType::Replace,
        20 => OperationType::Upsert,
        other => return Err(Error::invalid_input(format!("the operationType {other}"))),
    })
}

fn text(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(Error::invalid_input)
}

fn etag(value: Scalar<'_>) -> Result<String> {
    match value {
        Scalar::Utf8(bytes) => text(bytes).map(str::to_owned),
        _ => Err(Error::invalid_input("an etag must be a string")),
    }
}

pub(super) fn encode(results: &[BatchResult]) -> Vec<u8> {
    let texts = |result: &BatchResult| {
        // The SDK shows the body of a failed operation as its error message.
        let error = result.message.as_ref().map(|text| json!({ "Errors": [text] }).to_string());
        (result.etag.map(|etag| etag.to_string()), error)
    };
    let texts: Vec<_> = results.iter().map(texts).collect();
    let rows = results.iter().zip(&texts).map(|(result, (etag, error))| {
        let body = result.document.as_ref().map(|item| item.as_str()).or(error.as_deref());
        let retry_after_ms = result.retry_after_ms.map(|ms| ms.try_into().unwrap_or(u32::MAX));
        let charge = Scalar::F64(result.charge.as_ru());
        Row {
            fixed: [Some(result.status.code().into()), result.substatus.map(u32::cast_signed)],
            variable: [etag.as_deref(), body, None, None, None].map(|it| it.map(str::as_bytes)),
            sparse: [retry_after_ms.map(Scalar::U32), Some(charge), None, None, None],
        }
    });
    hybridrow::write(&RESULT, rows)
}
