//! The data that every other crate speaks of: stored documents, query values, partition keys and
//! their hashes, resource ids, and the service's limits. Nothing here holds state.

mod body;
mod document;
mod epk;
mod etag;
mod guid;
pub mod json;
pub mod limits;
mod number;
mod partition_key;
mod path;
mod rid;
mod session_token;
mod short_bytes;
mod value;

pub use body::Body;
pub use document::Document;
pub use epk::{Epk, EpkRange, HashVersion};
pub use etag::Etag;
pub use guid::Guid;
pub use number::Number;
pub use partition_key::{KeyError, KeyPart, KeySchema, PartitionKey};
pub use path::PropertyPath;
pub use rid::{ChildKind, Rid, RidKind};
pub use session_token::SessionToken;
pub use short_bytes::ShortBytes;
pub use value::{Object, Text, Value};
