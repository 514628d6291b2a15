//! The data that every other crate speaks of: stored documents, query values, partition keys and
//! their hashes, resource ids, and the service's limits. Nothing here holds state.
//!
//! A module imports only those in the rows above it.
//!
//! | Module | Job |
//! |---|---|
//! | `limits` | The service's published quotas |
//! | `number`, `short_bytes`, `guid`, `duration` | Scalars: exact integers and doubles, inline bytes, GUIDs, spans of time |
//! | `rid`, `etag`, `session_token` | The identifiers and versions that the service hands out |
//! | `value` | JSON as a tree, for computing with |
//! | `json` | JSON as text: checking, writing, and reading in place |
//! | `document`, `path`, `key_part` | A stored object, a path into it, and one level of its key |
//! | `body`, `epk` | An object on its way in; the hash of a key, and ranges of hashes |
//! | `partition_key` | A key, and how a container finds it in an item |

mod body;
mod document;
mod duration;
mod epk;
mod etag;
mod guid;
pub mod json;
mod key_part;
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
pub use duration::format_duration;
pub use epk::{Epk, EpkRange, HashVersion};
pub use etag::Etag;
pub use guid::Guid;
pub use key_part::KeyPart;
pub use number::Number;
pub use partition_key::{KeyError, KeySchema, PartitionKey};
pub use path::PropertyPath;
pub use rid::{ChildKind, Rid, RidKind};
pub use session_token::SessionToken;
pub use short_bytes::ShortBytes;
pub use value::{Object, Text, Value};
