//! The rules for the definition of a computed property.

use crate::error::{QueryError, Result};
use crate::functions::lookup;
use crate::syntax::{Dialect, ExprKind, Projection};
use crate::{Query, QuerySpec, Schemaless};

/// Checks the query that defines a computed property: `SELECT VALUE <expression> FROM c`, where
/// the expression gives the same value every time.
pub fn check_computed_property(definition: &str) -> Result<()> {
    check_definition(definition, Dialect::Strict)
}

/// As [`check_computed_property`], for a definition that is already stored. It may use forms that
/// the service refuses, such as `c.end`, and queries still read it.
pub fn check_stored_computed_property(definition: &str) -> Result<()> {
    check_definition(definition, Dialect::Stored)
}

fn check_definition(definition: &str, dialect: Dialect) -> Result<()> {
    let query = Query::compile_in(dialect, &QuerySpec::new(definition), &Schemaless)?;
    let syntax = &query.syntax;
    match &syntax.projection.node {
        Projection::Value(value)
            if query.is_plain()
                && syntax.sources.len() == 1
                && syntax.filter.is_none()
                && !value.contains(&may_vary) =>
        {
            Ok(())
        }
        _ => Err(QueryError::refused(
            "A computed property must have the form 'SELECT VALUE <expression> FROM c', with no \
             other clause, and no subquery, parameter, aggregate, user defined function or \
             function whose result varies.",
        )),
    }
}

fn may_vary(expr: &ExprKind) -> bool {
    match expr {
        ExprKind::Subquery(..) | ExprKind::Parameter(_) => true,
        ExprKind::Call(name, _) => lookup(&name.node).is_some_and(|it| !it.deterministic),
        _ => false,
    }
}
