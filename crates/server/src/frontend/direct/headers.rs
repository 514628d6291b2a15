//! Reads a request's tokens as the headers that say the same.

use std::borrow::Cow;

use cosmolite_engine::{Error, Result};

use super::operation::DirectOperation;
use crate::codec::rntbd::Head;
use crate::protocol::RequestHeaders;
use crate::protocol::headers::Header;

/// The values of a request's tokens, as their headers would have them.
pub(super) struct TokenValues<'a>(Vec<(&'static Header, Cow<'a, [u8]>)>);

impl<'a> TokenValues<'a> {
    /// A token that the table lacks is skipped, as the protocol requires.
    pub(super) fn read(head: &'a Head) -> Result<Self> {
        let mut values = Vec::with_capacity(head.tokens.len());
        for token in &head.tokens {
            let Some(header) = Header::of_token(token.id()).filter(|it| !it.is_inert()) else {
                continue;
            };
            let invalid =
                || Error::invalid_input(format!("the value of the token for '{}'", header.name));
            values.push((header, header.value_of(token).ok_or_else(invalid)?));
        }
        Ok(Self(values))
    }

    /// HTTP tells some operations apart by a header, where Direct mode has a code for each.
    pub(super) fn as_headers(&self, operation: DirectOperation) -> RequestHeaders<'_> {
        let mut headers = RequestHeaders::default();
        self.0.iter().for_each(|(header, value)| headers.take(header, value));
        match operation {
            DirectOperation::Read | DirectOperation::ReadFeed => {
                headers.if_none_match = headers.if_match.take();
            }
            DirectOperation::Upsert => headers.is_upsert = Some("true"),
            DirectOperation::SqlQuery => headers.content_type = Some("application/sql"),
            DirectOperation::Query => headers.is_query = Some("true"),
            DirectOperation::Batch => headers.is_batch = Some("true"),
            _ => {}
        }
        headers
    }
}
