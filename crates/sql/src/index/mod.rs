//! What a query can ask of an index, with no regard to how one is stored.

mod keys;
mod predicate;
mod search;

pub use self::keys::{Cut, Interval, KeySet};
pub use self::predicate::Predicate;
pub(crate) use self::predicate::common_keys_at;
pub use self::search::Search;
