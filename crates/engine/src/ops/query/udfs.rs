use std::cell::Cell;
use std::sync::Arc;

use cosmolite_model::{Text, Value};
use cosmolite_sql::QueryError;

use crate::ops::txn::Call;
use crate::{Account, Error, Resource, Result, ScriptKind, ScriptTimer, Udf};

/// A container's user-defined functions, as they were when a request began.
pub(crate) struct UdfLibrary(Vec<Arc<Resource>>);

/// The functions of one page of a query, ready to be called.
#[derive(Default)]
pub(crate) struct LoadedUdfs {
    functions: Vec<(Text, Udf)>,
    /// The error that ended the query, with the status that a `QueryError` has no room for.
    failure: Cell<Option<Error>>,
}

impl UdfLibrary {
    /// Takes the catalog's lock, so it must come before a transaction begins.
    pub(crate) fn of(call: &Call<'_>) -> Self {
        let catalog = call.account.catalog.read();
        Self(catalog.list(crate::ops::scripts::feed(call, ScriptKind::Udf), 0).cloned().collect())
    }

    /// Starts an interpreter only if there are names.
    pub(crate) fn load(
        &self,
        account: &Account,
        names: &[Text],
        timer: &ScriptTimer,
    ) -> Result<LoadedUdfs> {
        if names.is_empty() {
            return Ok(LoadedUdfs::default());
        }
        let sources = names.iter().map(|name| self.source(name)).collect::<Result<Vec<_>>>()?;
        let loaded = crate::ops::scripts::engine(account)?.load_udfs(&sources, timer)?;
        let functions = names.iter().cloned().zip(loaded).collect();
        Ok(LoadedUdfs { functions, failure: Cell::default() })
    }

    fn source(&self, name: &str) -> Result<String> {
        let found = self.0.iter().find(|udf| udf.id == name);
        found.map(|udf| crate::ops::scripts::source(udf)).ok_or_else(|| absent(name))
    }
}

impl LoadedUdfs {
    /// The query's error, or that of the function which caused it.
    pub(crate) fn explain(&self, error: Error) -> Error {
        self.failure.take().unwrap_or(error)
    }
}

impl cosmolite_sql::Udfs for LoadedUdfs {
    fn call(&self, name: &str, arguments: &[Value]) -> Result<Value, QueryError> {
        let found = self.functions.iter().find(|(known, _)| known == name);
        let result = found.ok_or_else(|| absent(name)).and_then(|(_, udf)| udf(arguments));
        result.map_err(|error| {
            let refusal = QueryError::refused(&error.text);
            self.failure.set(Some(error));
            refusal
        })
    }
}

fn absent(name: &str) -> Error {
    Error::bad_request(format!(
        "The input udf '{name}' referenced in the query is not present in the collection."
    ))
}
