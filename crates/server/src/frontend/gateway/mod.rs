//! The REST API's replies.

mod account;
mod addresses;
mod encode;
mod response;

pub(crate) use self::account::account_document;
pub(crate) use self::addresses::AddressRequest;
pub(crate) use self::encode::encode;
pub(crate) use self::response::{ResponseBuilder, charge_of, empty_response, json_response, stamp};
