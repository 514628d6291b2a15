//! The condition of a patch.

use cosmolite_model::Document;

use crate::datum::Datum;
use crate::error::{QueryError, Result};
use crate::eval::Evaluator;
use crate::{Environment, Query, QuerySpec, Schemaless};

/// The condition of a patch, such as `from c where c.stock > 0`.
#[derive(Clone, Debug)]
pub struct Condition(Query);

impl Condition {
    pub fn parse(text: &str) -> Result<Self> {
        let query = Query::compile(&QuerySpec::new(format!("SELECT * {text}")), &Schemaless)?;
        if !query.is_plain() {
            return Err(QueryError::refused("A condition must have the form 'FROM c WHERE ...'."));
        }
        Ok(Self(query))
    }

    /// See [`Query::has_slow_calls`].
    pub fn has_slow_calls(&self) -> bool {
        self.0.has_slow_calls()
    }

    pub fn holds(&self, document: &Document, environment: Environment<'_>) -> Result<bool> {
        let program = &self.0.program;
        let mut evaluator = Evaluator::new(program, environment);
        evaluator.finds_match(&program.stages[0], Datum::Text(document.view()))
    }
}
