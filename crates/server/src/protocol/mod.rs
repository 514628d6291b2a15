//! The service's protocol, as translation. A [`Call`] is decoded to a typed [`Task`], and what
//! comes of it is an [`Answer`]. Neither knows which transport carried the request.

pub(crate) mod account;
mod activity;
pub(crate) mod addresses;
mod answer;
mod batch;
mod call;
mod decode;
mod endpoint;
pub(crate) mod headers;
mod operation;
mod path;
pub(crate) mod query_string;
pub(crate) mod quota;
mod replica;
pub(crate) mod response;

pub(crate) use self::activity::ActivityId;
pub(crate) use self::answer::{
    Answer, Content, DropConnection, escape_component, escape_path, overloaded,
};
pub(crate) use self::call::{BodyError, Call, Channel};
pub(crate) use self::decode::{Caller, Task, decode};
pub(crate) use self::endpoint::{Arrival, BaseUrl, Origin, Scheme, Viewpoint};
pub use self::endpoint::{Endpoint, InvalidEndpoint};
pub(crate) use self::headers::RequestHeaders;
pub(crate) use self::operation::OperationKind;
pub(crate) use self::path::{ResourcePath, Route};
pub(crate) use self::replica::Replica;
