//! Stored procedures, triggers and user-defined functions, on QuickJS.
//!
//! [`QuickJs`] is the engine's [`ScriptEngine`]. Each run, and each page of a query, gets
//! an interpreter of its own, with no module loader and no file or socket functions.
//!
//! | Module | Job |
//! |---|---|
//! | `sandbox` | An interpreter within its limits of time, heap and stack |
//! | `source` | From a script's body to a function |
//! | `supervisor`, `worker` | A procedure or a trigger: the engine's thread, and the script's |
//! | `stragglers` | The threads of scripts that have outlasted their replies |
//! | `wire` | The operations that the prelude sends, and their replies |
//! | `udf` | User-defined functions |
//! | `failure` | From an exception to the service's error |
//! | `prelude/` | The server-side API, in JavaScript |

mod failure;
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
