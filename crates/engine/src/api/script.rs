//! What passes between the engine and an interpreter. Bodies and results are JSON text.

use std::sync::Arc;

use cosmolite_model::{PropertyPath, Value};

use crate::{ItemOperation, Owner, Paging, QueryRequest, Result, ScriptTimer, Usage};

/// An interpreter. Nothing that one call leaves behind may be seen by another.
pub trait ScriptEngine: Send + Sync {
    /// Compiles a body, and runs none of it.
    fn check(&self, source: &str) -> Result<()>;

    /// Runs a stored procedure or a trigger until its last callback has returned.
    ///
    /// Returns the body that the script may write, if it changed it: the request's for a
    /// pre-trigger, and otherwise the response's.
    fn run(&self, invocation: Invocation, host: &mut dyn ScriptHost) -> Result<Option<String>>;

    /// Compiles user-defined functions for one page of a query, and returns them in order.
    fn load_udfs(&self, sources: &[String], timer: &ScriptTimer) -> Result<Vec<Udf>>;

    /// Runs a page of a query that loads and calls UDFs. An interpreter that cannot always be
    /// stopped in time gives it a thread of its own, and returns the timer's error without it.
    fn supervise(&self, page: Box<dyn FnOnce() + Send>, _timer: &ScriptTimer) -> Result<()> {
        page();
        Ok(())
    }
}

pub type Udf = Box<dyn Fn(&[Value]) -> Result<Value>>;

/// One run of a stored procedure or a trigger.
pub struct Invocation {
    pub source: String,
    pub role: ScriptRole,
    pub container: Arc<Owner>,
    pub usage: Usage,
    pub timer: ScriptTimer,
    /// Whether the request asked for the log.
    pub logs: bool,
}

/// An `operation` is `Create`, `Upsert`, `Replace`, `Patch` or `Delete`.
pub enum ScriptRole {
    Procedure { arguments: String },
    PreTrigger { operation: &'static str, request: Option<String> },
    PostTrigger { operation: &'static str, request: Option<String>, response: Option<String> },
}

/// All that a script can reach: one logical partition, inside one transaction.
pub trait ScriptHost {
    /// `None` means that the script is near a limit, and should save its place and return.
    fn perform(&mut self, operation: ScriptOperation) -> Option<Result<ScriptReply>>;

    fn log(&mut self, text: &str);

    /// The paths of the container's partition key, from its first level on.
    fn key_paths(&self) -> &[PropertyPath] {
        &[]
    }
}

pub enum ScriptOperation {
    Item(ItemOperation),
    ReadFeed(Paging),
    Query(QueryRequest),
    /// The next `[position, item]` pairs from a position on, and none at the end. A reader can
    /// resume after any of them, where a feed resumes only after a whole page.
    Scan {
        first: u64,
    },
}

#[derive(Default)]
pub struct ScriptReply {
    /// An item, or an array of rows. A delete has none, nor has an item that is not modified.
    pub body: Option<String>,
    pub continuation: Option<String>,
    pub not_modified: bool,
}
