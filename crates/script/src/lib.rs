//! Stored procedures, triggers and user-defined functions, on QuickJS.
//!
//! [`QuickJs`] is the engine's [`ScriptEngine`]. Each run, and each page of a query, gets
//! an interpreter of its own, with no module loader and no file or socket functions.
//!
//! The server-side API is JavaScript, in `prelude/`. A module imports only those in the rows above.
//!
//! | Module | Job |
//! |---|---|
//! | `limits`, `wire` | An interpreter's memory; the operations that the prelude sends, and their replies |
//! | `failure`, `stragglers` | From an exception to the service's error; threads that outlast their replies |
//! | `sandbox` | An interpreter within its limits of time, heap and stack |
//! | `source` | From a script's body to a function |
//! | `worker`, `udf` | The script's thread in a procedure or a trigger; user-defined functions |
//! | `supervisor` | The engine's thread, which keeps the transaction and the time |

mod failure;
mod limits;
mod sandbox;
mod source;
mod stragglers;
mod supervisor;
mod udf;
mod wire;
mod worker;

use cosmolite_engine::{Invocation, Result, ScriptEngine, ScriptHost, ScriptTimer, Udf};

#[derive(Clone, Copy, Debug, Default)]
pub struct QuickJs;

impl ScriptEngine for QuickJs {
    fn check(&self, source: &str) -> Result<()> {
        source::check(source)
    }

    fn run(&self, invocation: Invocation, host: &mut dyn ScriptHost) -> Result<Option<String>> {
        supervisor::run(invocation, host)
    }

    fn load_udfs(&self, sources: &[String], timer: &ScriptTimer) -> Result<Vec<Udf>> {
        udf::load(sources, timer)
    }

    fn supervise(&self, page: Box<dyn FnOnce() + Send>, timer: &ScriptTimer) -> Result<()> {
        supervisor::run_page(page, timer)
    }
}
