//! The query that defines a global secondary index, which may only pick properties.

use cosmolite_model::Text;

use crate::error::{QueryError, Result};
use crate::path::ItemPath;
use crate::program::{Expr, INPUT};
use crate::query::Query;
use crate::request::QuerySpec;
use crate::schema::Schemaless;
use crate::syntax::Projection;

/// The name and the path of each property that the query picks, or `None` for `SELECT *`.
pub fn picked_properties(text: &str) -> Result<Option<Vec<(Text, ItemPath)>>> {
    let query = Query::compile(&QuerySpec::new(text), &Schemaless)?;
    let refusal = || {
        QueryError::refused(
            "The definition of a global secondary index may only select * or properties of the \
             item. It cannot have an alias, a function, a JOIN, a WHERE or any other clause.",
        )
    };
    let select = &query.program.stages[0];
    if !query.is_plain() || query.has_filter() || select.distinct {
        return Err(refusal());
    }
    match (&query.syntax.projection.node, &select.projection) {
        (Projection::Star, _) => Ok(None),
        (Projection::Columns(columns), Expr::Object(members))
            if columns.iter().all(|it| it.alias.is_none() && it.expr.implied_name().is_some()) =>
        {
            let picked = members.iter().map(|(name, value)| match value {
                Expr::Path(INPUT, steps) if !steps.is_empty() => {
                    Ok((name.clone(), ItemPath(steps.clone())))
                }
                _ => Err(refusal()),
            });
            picked.collect::<Result<_>>().map(Some)
        }
        _ => Err(refusal()),
    }
}
