//! From a request's tokens to the headers that say the same. Tokens for headers that the server
//! does not read are left out.

use std::borrow::Cow;

use cosmolite_engine::{Error, Result};

use self::Form::{Named, Number, Text};
use super::operation::Operation;
use crate::codec::rntbd::{Head, Token};

pub(super) const SESSION_TOKEN: u16 = 0x05;
const COLLECTION_RID: u16 = 0x35;
const IS_CLIENT_ENCRYPTED: u16 = 0x87;
const INTENDED_COLLECTION_RID: u16 = 0x9D;

/// How a token's value is written in its header.
#[derive(Clone, Copy)]
enum Form {
    Text,
    Number,
    /// The value picks one of these.
    Named(&'static [&'static str]),
}

const FLAG: Form = Named(&["false", "true"]);
const CONSISTENCY: Form =
    Named(&["Strong", "BoundedStaleness", "Session", "Eventual", "ConsistentPrefix"]);
const KEY_TYPE: Form =
    Named(&["", "ResourceId", "EffectivePartitionKey", "EffectivePartitionKeyRange"]);

pub(super) type Header<'a> = (&'static str, Cow<'a, [u8]>);

pub(super) fn translate(head: &Head, operation: Operation) -> Result<Vec<Header<'_>>> {
    let mut headers = Vec::with_capacity(head.tokens.len());
    headers.extend(operation.mark().map(|(name, value)| (name, value.as_bytes().into())));
    for token in &head.tokens {
        let Some((name, form)) = header(token.id(), operation) else { continue };
        let value = write(token, form)
            .ok_or_else(|| Error::invalid_input(format!("the value of the token for '{name}'")))?;
        headers.push((name, value));
    }
    // A replica heeds the intended rid only for encrypted data. Otherwise it checks the rid by
    // which the client routed, which is the one that the client can refresh.
    let is_encrypted = head.integer(IS_CLIENT_ENCRYPTED) == Some(1);
    let believed = head.token(if is_encrypted { INTENDED_COLLECTION_RID } else { COLLECTION_RID });
    headers.extend(believed.map(|rid| ("x-ms-cosmos-intended-collection-rid", rid.value().into())));
    Ok(headers)
}

fn write(token: &Token, form: Form) -> Option<Cow<'_, [u8]>> {
    Some(match form {
        Text => token.value().into(),
        Number => token.integer()?.to_string().into_bytes().into(),
        Named(names) => names.get(usize::try_from(token.integer()?).ok()?)?.as_bytes().into(),
    })
}

fn header(id: u16, operation: Operation) -> Option<(&'static str, Form)> {
    let reads = matches!(operation, Operation::Read | Operation::ReadFeed);
    Some(match id {
        0x01 => ("authorization", Text),
        0x03 => ("x-ms-date", Text),
        0x04 => ("x-ms-max-item-count", Number),
        SESSION_TOKEN => ("x-ms-session-token", Text),
        0x06 => ("x-ms-continuation", Text),
        0x08 if reads => ("if-none-match", Text),
        0x08 => ("if-match", Text),
        0x09 => ("x-ms-documentdb-pre-trigger-include", Text),
        0x0A => ("x-ms-documentdb-post-trigger-include", Text),
        0x10 => ("x-ms-consistency-level", CONSISTENCY),
        0x14 => ("x-ms-documentdb-expiry-seconds", Number),
        0x28 => ("x-ms-version", Text),
        0x2B => ("x-ms-documentdb-partitionkey", Text),
        0x2C => ("x-ms-documentdb-partitionkeyrangeid", Text),
        0x3E => ("x-ms-documentdb-script-enable-logging", FLAG),
        0x3F => ("a-im", Text),
        0x40 => ("x-ms-documentdb-populatequotainfo", FLAG),
        0x42 => ("x-ms-documentdb-populatequerymetrics", FLAG),
        0x47 => ("if-modified-since", Text),
        0x62 => ("x-ms-start-epk", Text),
        0x63 => ("x-ms-end-epk", Text),
        0x64 => ("x-ms-read-key-type", KEY_TYPE),
        0x73 => ("x-ms-cosmos-batch-atomic", FLAG),
        0x74 => ("x-ms-cosmos-batch-continue-on-error", FLAG),
        0x82 => ("prefer", Named(&["return=representation", "return=minimal"])),
        IS_CLIENT_ENCRYPTED => ("x-ms-cosmos-is-client-encrypted", FLAG),
        0xA9 => ("x-ms-cosmos-populateindexmetrics", FLAG),
        0xB2 => ("x-ms-cosmos-changefeed-wire-format-version", Text),
        0xC2 => ("x-ms-cosmos-populateindexmetrics-v2", FLAG),
        0xC8 => ("x-ms-cosmos-query-optimisticdirectexecute", FLAG),
        _ => return None,
    })
}
