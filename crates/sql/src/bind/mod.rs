//! Turns a syntax tree into a program: resolves names, checks the rules of the language, and
//! folds constants. It goes on after a fault, since the service reports them all.

mod call;
mod expression;
mod fold;
mod masking;
mod order;
mod rank;
mod search;
mod select;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt::Display;

use cosmolite_model::{Text, Value};

pub(crate) use self::rank::FULL_TEXT_SCORE;
use crate::error::{Fault, QueryError, Result};
use crate::limits::FAULTS_MAX;
use crate::memory::{Budget, heap_bytes};
use crate::origin::Origin;
use crate::path::ItemPath;
use crate::program::{Aggregate, Expr, Program, Select, Slot};
use crate::syntax::{self, Span};
use crate::{QuerySpec, Schema};

/// Also gives the origin of each slot.
pub(crate) fn bind(
    query: &syntax::Select,
    spec: &QuerySpec,
    schema: &dyn Schema,
) -> Result<(Program, Vec<Origin>)> {
    let mut binder = Binder {
        spec,
        schema,
        variables: Vec::new(),
        origins: vec![Origin::Stored(ItemPath::default())],
        stages: Vec::new(),
        reads_documents: false,
        aggregates: Aggregates::Misplaced(Clause::Where),
        is_correlated: false,
        group_keys: Vec::new(),
        ungrouped: Vec::new(),
        in_computed_property: false,
        udfs: Vec::new(),
        vector_paths: BTreeSet::new(),
        has_slow_calls: false,
        reserved_bytes: spec.parameters.values().map(heap_bytes).sum(),
        folded_searches: Cell::new(0),
        faults: Vec::new(),
    };
    Budget::default().check(binder.reserved_bytes)?;
    let top = query.top.as_ref().map(|top| binder.count(top, Count::Top));
    let select = binder.select(query, true);
    let ranking = binder.ranking(query, &select);
    let order = binder.order_by(query, &select);
    let offset_limit = query.offset_limit.as_ref().map(|(offset, limit)| {
        (binder.count(offset, Count::Offset), binder.count(limit, Count::Limit))
    });
    if top.is_some() && offset_limit.is_some() {
        let message = "A TOP cannot be used in the same query or subquery as an OFFSET.";
        binder.fault(query.spans.whole, 2205, message);
    }
    let Binder { mut stages, reads_documents, origins, udfs, vector_paths, faults, .. } = binder;
    if !faults.is_empty() {
        return Err(QueryError::Compile(faults));
    }
    stages.push(select);
    let slot_count = origins.len();
    let mut program = Program {
        stages,
        reads_documents,
        order,
        ranking,
        top,
        offset_limit,
        slot_count,
        udfs,
        vector_paths,
        reserved_bytes: binder.reserved_bytes,
        has_slow_calls: binder.has_slow_calls,
    };
    if let Some(mask) = schema.mask() {
        masking::Masking { mask, origins: &origins }.program(&mut program);
    }
    Ok((program, origins))
}

struct Binder<'a> {
    spec: &'a QuerySpec,
    schema: &'a dyn Schema,
    /// The names in scope, innermost last.
    variables: Vec<(Text, Slot)>,
    origins: Vec<Origin>,
    /// The stages before the one being bound.
    stages: Vec<Select>,
    reads_documents: bool,
    aggregates: Aggregates,
    /// The select that is being bound reads values of one row, and not the container.
    is_correlated: bool,
    /// The `GROUP BY` keys of the projections that are being bound.
    group_keys: Vec<Expr>,
    /// Uses of variables that no group key or aggregate has covered so far.
    ungrouped: Vec<Use>,
    in_computed_property: bool,
    udfs: Vec<Text>,
    vector_paths: BTreeSet<ItemPath>,
    has_slow_calls: bool,
    reserved_bytes: usize,
    folded_searches: Cell<usize>,
    faults: Vec<Fault>,
}

/// What becomes of an aggregate in the expression that is being bound.
enum Aggregates {
    Collected(Vec<Aggregate>),
    /// It stands inside the aggregate at that span.
    Nested(Span),
    Misplaced(Clause),
}

/// A clause that may not have an aggregate.
#[derive(Clone, Copy)]
enum Clause {
    Where,
    GroupBy,
    OrderBy,
}

struct Use {
    /// An index into `Binder::variables`.
    variable: usize,
    span: Span,
}

#[derive(Clone, Copy)]
enum Count {
    Top,
    Limit,
    Offset,
}

impl Binder<'_> {
    /// Records a fault, and gives a stand-in for the expression that has it.
    fn fault(&mut self, span: Span, code: u16, message: impl Display) -> Expr {
        self.record(|| Fault::at(span, code, message));
        Expr::UNDEFINED
    }

    fn record(&mut self, fault: impl FnOnce() -> Fault) {
        if self.faults.len() < FAULTS_MAX {
            self.faults.push(fault());
        }
    }

    fn new_slot(&mut self, origin: Origin) -> Slot {
        self.origins.push(origin);
        self.origins.len() - 1
    }

    fn origin(&self, expr: &Expr) -> Origin {
        Origin::of(expr, &self.origins)
    }

    fn count(&mut self, count: &syntax::Expr, clause: Count) -> u64 {
        let value = self.expr(count).as_constant().and_then(Value::as_i64);
        if let Some(value) = value.and_then(|value| u32::try_from(value).ok()) {
            return value.into();
        }
        let (code, word) = match clause {
            Count::Top => (2060, "TOP"),
            Count::Limit => (2061, "LIMIT"),
            Count::Offset => (2062, "OFFSET"),
        };
        let message = match clause {
            Count::Top => "The count value provided for a TOP clause must be an integer.".into(),
            _ => format!("The {word} count value exceeds the maximum allowed value."),
        };
        self.fault(count.span, code, message);
        0
    }
}
