//! The user-defined functions of one page of a query.

use std::cell::Cell;
use std::sync::{Arc, mpsc};

use cosmolite_model::{Text, Value};
use cosmolite_sql::{QueryError, Udfs};

use crate::ops::txn::Call;
use crate::{Error, Name, Result, ScriptKind, ScriptTimer, Status, Udf};

/// Loads the functions with these names, and has `page` run with them where the interpreter's
/// supervisor can leave it behind. So the reply is on time whatever a function does.
pub(super) fn supervised<T: Send + 'static>(
    call: &mut Call<'_>,
    names: &[Text],
    timer: &ScriptTimer,
    page: impl FnOnce(&dyn Udfs) -> Result<T, QueryError> + Send + 'static,
) -> Result<T> {
    let mut source_of = |name: &Text| {
        let script = call.find_script(ScriptKind::Udf, &Name::Id(name.clone()))?.script()?;
        Some((name.clone(), script.source.clone()))
    };
    // A function that is missing is no error until a row needs it.
    let (names, sources): (Vec<_>, Vec<_>) = names.iter().filter_map(&mut source_of).unzip();
    if names.is_empty() {
        return Loaded::default().run(page);
    }
    let engine = call.script_engine()?;
    let (interpreter, its_timer) = (Arc::clone(engine), timer.clone());
    let (sender, outcome) = mpsc::channel();
    let job = move || {
        let result = interpreter.load_udfs(&sources, &its_timer).and_then(|loaded| {
            Loaded { functions: names.into_iter().zip(loaded).collect(), failure: Cell::default() }
                .run(page)
        });
        // Nobody listens once the time is up.
        sender.send(result).ok();
    };
    engine.supervise(Box::new(job), timer)?;
    outcome
        .try_recv()
        .map_err(|_| Error::plain(Status::InternalServerError, "The query's thread failed."))?
}

#[derive(Default)]
struct Loaded {
    functions: Vec<(Text, Udf)>,
    /// The error that ended the query, with the status that a `QueryError` has no room for.
    failure: Cell<Option<Error>>,
}

impl Loaded {
    fn run<T>(&self, page: impl FnOnce(&dyn Udfs) -> Result<T, QueryError>) -> Result<T> {
        page(self).map_err(|error| self.failure.take().unwrap_or_else(|| error.into()))
    }
}

impl Udfs for Loaded {
    fn call(&self, name: &str, arguments: &[Value]) -> Result<Value, QueryError> {
        let Some((_, udf)) = self.functions.iter().find(|(known, _)| known == name) else {
            let text = format!(
                "The input user defined function '{name}' is not present in the collection."
            );
            return Err(QueryError::refused(&text));
        };
        udf(arguments).map_err(|error| {
            let refusal = QueryError::refused(&error.text);
            self.failure.set(Some(error));
            refusal
        })
    }
}
