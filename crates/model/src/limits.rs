//! The limits of the service, from its published quotas.

/// An item, as minified UTF-8 JSON without system properties.
pub const ITEM_BYTES_MAX: usize = 2 * 1024 * 1024;
/// A request body as sent, escapes and white space included.
pub const REQUEST_BYTES_MAX: usize = 2 * 1024 * 1024;
/// One page of a feed or a query, and the reply to a batch.
pub const PAGE_BYTES_MAX: usize = 4 * 1024 * 1024;
/// The rows in a page when the client names no size.
pub const PAGE_ROWS_DEFAULT: usize = 100;
/// Objects and arrays below the root of a document.
pub const NESTING_LEVELS_MAX: usize = 128;

pub const ITEM_ID_BYTES_MAX: usize = 1023;
/// The id of anything but an item.
pub const RESOURCE_ID_CHARS_MAX: usize = 254;

pub const KEY_PATHS_MAX: usize = 3;
pub const KEY_VALUE_BYTES_MAX: usize = 2048;

pub const TTL_SECS_MAX: u32 = i32::MAX as u32;
/// An etag holds `_ts` in eight hex digits.
pub const CLOCK_SECS_MAX: u32 = u32::MAX;

pub const BATCH_OPERATIONS_MAX: usize = 100;
pub const PATCH_OPERATIONS_MAX: usize = 10;
/// One script run, or one page of a query.
pub const OPERATION_MILLIS_MAX: u64 = 5000;

pub const QUERY_TEXT_BYTES_MAX: usize = 512 * 1024;
pub const QUERY_JOINS_MAX: usize = 10;
pub const QUERY_UDFS_MAX: usize = 10;

pub const UNIQUE_KEYS_MAX: usize = 10;
pub const UNIQUE_KEY_PATHS_MAX: usize = 16;
pub const INDEX_PATHS_MAX: usize = 1500;
pub const COMPOSITE_INDEXES_MAX: usize = 100;
pub const COMPOSITE_INDEX_PATHS_MAX: usize = 8;

pub const STORED_PROCEDURES_MAX: usize = 100;
pub const TRIGGERS_MAX: usize = 25;
pub const UDFS_MAX: usize = 50;
/// Databases plus containers in the account.
pub const CATALOG_ENTRIES_MAX: usize = 500;
pub const SHARED_OFFER_CONTAINERS_MAX: usize = 25;

/// The most that one logical partition may hold.
pub const KEY_STORAGE_BYTES_MAX: u64 = 20 << 30;
/// Their ids run from 1 to this.
pub const THROUGHPUT_BUCKETS_MAX: u8 = 5;
