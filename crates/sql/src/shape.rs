//! The shape of a query: what all runs of one query in an application have in common.

use cosmolite_model::Text;

use crate::QuerySpec;
use crate::syntax::{
    self, Column, Connective, Dialect, Expr, ExprKind, Projection, Select, without_literals,
};

/// One of these is in every query that a plan has rewritten.
const MARKS_OF_REWRITING: [&str; 2] = ["\"item\"", " AS payload"];

impl QuerySpec {
    /// The text on one line, with `?` for each literal, parameter or list of them. A query that a
    /// plan has rewritten for its key ranges is first put back, so all its pages have one shape.
    pub fn shape(&self) -> String {
        let may_be_rewritten = MARKS_OF_REWRITING.iter().any(|mark| self.text.contains(mark));
        let parsed = may_be_rewritten.then(|| syntax::parse(&self.text, Dialect::Strict));
        let original = parsed.and_then(|parsed| as_written(*parsed.ok()?));
        match original {
            Some(select) => without_literals(&select.to_string()),
            None => without_literals(&self.text),
        }
    }
}

/// Undoes the rewriting of a plan. `None` if the select does not have that form.
fn as_written(mut select: Select) -> Option<Select> {
    let (mut row, is_ordered) = match &select.projection.node {
        Projection::Star => return None,
        Projection::Value(value) => (value.clone(), false),
        Projection::Columns(columns) => {
            let [is_ordered, is_grouped] =
                ["orderByItems", "groupByItems"].map(|name| column(columns, name).is_some());
            let is_wrapped = is_ordered || is_grouped || columns.len() == 1;
            (column(columns, "payload").filter(|_| is_wrapped)?.clone(), is_ordered)
        }
    };
    if is_ordered {
        // A client fills the last condition in with the place where it resumes the order.
        select.filter = select.filter.and_then(without_last_condition);
    }
    let unchanged = matches!(select.projection.node, Projection::Value(_)).then(|| row.clone());
    complete_aggregates(&mut row);
    if unchanged.is_some_and(|value| value == row) {
        return None;
    }
    select.projection.node = match *row.kind {
        ExprKind::Name(ref name) if is_only_source(&select, name) => Projection::Star,
        ExprKind::Object(members) => {
            let column = |(name, expr): (syntax::Name, Expr)| Column {
                alias: (expr.implied_name() != Some(&name.node)).then_some(name),
                expr,
            };
            Projection::Columns(members.into_iter().map(column).collect())
        }
        _ => Projection::Value(row),
    };
    Some(select)
}

fn column<'a>(columns: &'a [Column], name: &str) -> Option<&'a Expr> {
    let has_name = |column: &&Column| column.alias.as_ref().is_some_and(|it| it.node == name);
    columns.iter().find(has_name).map(|column| &column.expr)
}

fn is_only_source(select: &Select, name: &Text) -> bool {
    matches!(&select.sources[..], [only] if only.name() == Some(name))
}

fn without_last_condition(mut filter: Expr) -> Option<Expr> {
    let ExprKind::Chain(Connective::And, terms) = &mut *filter.kind else { return None };
    terms.pop();
    if terms.len() == 1 { terms.pop() } else { Some(filter) }
}

/// Puts each aggregate in the place of its partial result, `{"item": ...}`.
fn complete_aggregates(row: &mut Expr) {
    let whole = match &mut *row.kind {
        ExprKind::Array(elements) if elements.len() == 1 => aggregate_in(&elements[0]),
        ExprKind::Object(members) => {
            for (_, value) in members {
                if let Some(whole) = aggregate_in(value) {
                    *value = whole;
                }
            }
            None
        }
        _ => None,
    };
    if let Some(whole) = whole {
        *row = whole;
    }
}

fn aggregate_in(partial: &Expr) -> Option<Expr> {
    let item = first_member(partial, "item")?;
    let Some(mut sum) = first_member(item, "sum").cloned() else { return Some(item.clone()) };
    if let ExprKind::Call(function, _) = &mut *sum.kind {
        function.node = "AVG".into();
    }
    Some(sum)
}

fn first_member<'a>(object: &'a Expr, name: &str) -> Option<&'a Expr> {
    let ExprKind::Object(members) = &*object.kind else { return None };
    members.first().filter(|(first, _)| first.node == name).map(|(_, value)| value)
}
