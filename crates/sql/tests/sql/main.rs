//! The query language through its public API, over plain lists of documents.
#![cfg(test)]

mod computed;
mod fixture;
mod groups;
mod limits;
mod paging;
mod scripts;
mod sdk_queries;
mod search;
mod shapes;
