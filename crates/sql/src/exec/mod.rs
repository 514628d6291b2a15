//! Runs a query, one page at a time.

mod combined;
mod cursor;
mod documents;
mod page;
mod pager;
mod ranked;
mod scored;
mod streamed;

pub use page::{Page, PageRequest, Work};
