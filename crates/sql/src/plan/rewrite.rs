//! Rewrites a query into the one that each range gets, whose rows a client can merge.

use cosmolite_model::{Text, Value};

use super::info::{QueryInfo, aggregate};
use crate::program::AggregateKind;
use crate::syntax::{Column, Connective, Expr, ExprKind, Name, Projection, Select, Span, named};

/// A client replaces what is in the braces: with `true`, or with a filter that resumes the order.
const ORDER_FILTER: &str = "({documentdb-formattableorderbyquery-filter})";

pub(super) fn for_ranges(original: &Select, info: &QueryInfo) -> Select {
    let mut select = original.clone();
    if info.combines_rows() {
        (select.top, select.offset_limit) = (None, None);
    } else if let Some((offset, limit)) = info.offset.zip(info.limit) {
        select.offset_limit = Some((count(0), count(offset + limit)));
    }
    if !original.group_by.is_empty() {
        let keys = column(items(original.group_by.iter()), "groupByItems");
        let columns = vec![keys, payload(original)];
        if info.order_by.is_empty() {
            select.projection.node = Projection::Columns(columns);
        } else {
            // A client merges by the order first, and hands each payload to its grouping stage.
            let group = object(named(&columns).map(|(name, expr)| (name, expr.clone())));
            let rid = column(call("MIN", &rid(original)), "_rid");
            expose_keys(&mut select, rid, column(group, "payload"));
        }
        select.distinct = false;
    } else if info.all_aggregates().next().is_some() {
        let payload = payload(original);
        select.projection.node = match info.has_select_value {
            true => Projection::Value(payload.expr),
            false => Projection::Columns(vec![payload]),
        };
        select.distinct = false;
    } else if !info.order_by.is_empty() {
        expose_order(&mut select, original);
    }
    select
}

/// Adds the keys that a client merges by, and the rid that it breaks ties with.
pub(super) fn expose_order(select: &mut Select, original: &Select) {
    expose_keys(select, Column { expr: rid(original), alias: None }, payload(original));
    if let Projection::Value(value) = &original.projection.node {
        require(select, call("IS_DEFINED", value));
    }
}

fn expose_keys(select: &mut Select, rid: Column, payload: Column) {
    let keys = column(items(select.sort_keys().iter().map(|key| &key.expr)), "orderByItems");
    select.projection.node = Projection::Columns(vec![rid, keys, payload]);
    select.distinct = false;
    require(select, node(ExprKind::Name(ORDER_FILTER.into())));
}

fn require(select: &mut Select, condition: Expr) {
    let both = |left, right| node(ExprKind::Chain(Connective::And, vec![left, right]));
    select.filter = select.filter.take().into_iter().chain([condition]).reduce(both);
}

fn rid(select: &Select) -> Expr {
    node(ExprKind::Member(first_source(select), "_rid".into()))
}

/// The original row as one column, with a partial result in the place of each aggregate.
fn payload(select: &Select) -> Column {
    let row = match &select.projection.node {
        Projection::Star => first_source(select),
        Projection::Value(value) => {
            partial(value).map_or_else(|| value.clone(), |it| node(ExprKind::Array(vec![it])))
        }
        Projection::Columns(columns) => object(
            named(columns)
                .map(|(name, expr)| (name, partial(expr).unwrap_or_else(|| expr.clone()))),
        ),
    };
    column(row, "payload")
}

/// What a client needs from one range to compute an aggregate over all of them.
fn partial(expr: &Expr) -> Option<Expr> {
    let (kind, argument) = aggregate(expr)?;
    let with_count = |name, value| object([(name, value), ("count", call("COUNT", argument))]);
    // The count tells an empty range from one whose result is undefined.
    let extreme =
        |name| object([("item", expr.clone()), ("item2", with_count(name, expr.clone()))]);
    Some(match kind {
        AggregateKind::Average => object([("item", with_count("sum", call("SUM", argument)))]),
        AggregateKind::Min => extreme("min"),
        AggregateKind::Max => extreme("max"),
        _ => object([("item", expr.clone())]),
    })
}

/// `[{"item": key}, ...]`, in which an undefined key keeps its place.
fn items<'a>(keys: impl Iterator<Item = &'a Expr>) -> Expr {
    node(ExprKind::Array(keys.map(|key| object([("item", key.clone())])).collect()))
}

fn first_source(select: &Select) -> Expr {
    let name = select.sources.iter().find_map(|source| source.name());
    node(ExprKind::Name(name.cloned().unwrap_or_default()))
}

/// A node that is only ever printed, and so needs no span or height.
pub(super) fn node(kind: ExprKind) -> Expr {
    Expr { kind: Box::new(kind), span: Span::default(), height: 0 }
}

pub(super) fn count(count: u64) -> Expr {
    node(ExprKind::Literal(Value::from(count.cast_signed())))
}

pub(super) fn name(text: impl Into<Text>) -> Name {
    Name { node: text.into(), span: Span::default() }
}

pub(super) fn column(expr: Expr, alias: &str) -> Column {
    Column { expr, alias: Some(name(alias)) }
}

pub(super) fn call(function: &str, argument: &Expr) -> Expr {
    node(ExprKind::Call(name(function), vec![argument.clone()]))
}

pub(super) fn object(members: impl IntoIterator<Item = (impl Into<Text>, Expr)>) -> Expr {
    node(ExprKind::Object(members.into_iter().map(|(key, value)| (name(key), value)).collect()))
}
