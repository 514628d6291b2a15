//! Our own bounds on a query, which keep it from exhausting the stack or the memory. The service's
//! published quotas are in `cosmolite_model::limits`.

/// Levels of expressions and subqueries. A chain of `AND` or of `OR` is one level, however long.
pub(crate) const NESTING_LEVELS_MAX: usize = 200;
/// Parentheses open at once. LINQ wraps every link of a chain, so these outnumber the levels.
pub(crate) const OPEN_PARENTHESES_MAX: usize = 2000;
/// Keys of one `GROUP BY`. The binder compares each with every part of the select list.
pub(crate) const GROUP_KEYS_MAX: usize = 256;
/// Scores of one `RRF`. Its plan has a query for each, and each of those lists them all.
pub(crate) const RANK_SCORES_MAX: usize = 16;
/// Faults reported for one query.
pub(crate) const FAULTS_MAX: usize = 20;
/// Levels of a value that a query builds.
pub(crate) const VALUE_LEVELS_MAX: usize = 256;
/// One value that a query builds, by the approximate size of its JSON.
pub(crate) const VALUE_BYTES_MAX: usize = 16 << 20;
/// The memory of one query, apart from the items and indexes that it reads.
pub(crate) const QUERY_BYTES_MAX: usize = 256 << 20;
/// The part of that which is counted. The rest is for the page, the syntax tree and the patterns.
pub(crate) const COUNTED_BYTES_MAX: usize = QUERY_BYTES_MAX / 4 * 3;
/// The sort keys that one pass over the documents keeps. More of them take more passes.
pub(crate) const SORTED_BYTES_MAX: usize = 32 << 20;
/// The least limit that a client can ask for is 1 KB, so a token within it suits every client.
pub(crate) const TOKEN_BYTES_MAX: usize = 1000;
