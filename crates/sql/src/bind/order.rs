//! Binds the keys of `ORDER BY`.

use super::{Aggregates, Binder, Clause, Origin};
use crate::error::Fault;
use crate::path::Step;
use crate::program::{Expr, INPUT, OrderKey, Select};
use crate::syntax::{self, Span};

impl Binder<'_> {
    pub(super) fn order_by(&mut self, query: &syntax::Select, select: &Select) -> Vec<OrderKey> {
        if query.rank().is_some() {
            return vec![OrderKey::of_score(Expr::Rank, false)];
        }
        self.aggregates = Aggregates::Misplaced(Clause::OrderBy);
        self.group_keys = select.grouping.iter().flat_map(|it| it.keys.clone()).collect();
        let first_use = self.ungrouped.len();
        let keys = match self.score_key(query) {
            Some(key) => vec![Some(key)],
            None => query.sort_keys().iter().map(|key| self.order_key(key)).collect(),
        };
        if !self.group_keys.is_empty() {
            self.refuse_ungrouped(first_use, 0, 2103, "ORDER BY clause");
        }
        if keys.iter().any(Option::is_none) {
            self.refuse_order_key();
        }
        keys.into_iter().flatten().collect()
    }

    fn order_key(&mut self, key: &syntax::SortKey) -> Option<OrderKey> {
        let expr = self.expr(&key.expr);
        let ascending = self.path_key(&expr, key.expr.span)?;
        Some(OrderKey { descending: key.descending == Some(true), ..ascending })
    }

    /// The ascending key for a value that comes from a path of the document.
    pub(super) fn path_key(&mut self, value: &Expr, span: Span) -> Option<OrderKey> {
        let (path, computed) = match self.origin(value) {
            Origin::Stored(path) => (path, false),
            Origin::Computed(path) => (path, true),
            _ => return None,
        };
        // Documents are sorted before any loop runs, so the key must not read a loop's slot.
        let from_document = |base, step: &Step| self.access(base, step.clone(), span);
        let expr = path.0.iter().fold(Expr::slot(INPUT), from_document);
        Some(OrderKey { expr, path: Some(path), computed, descending: false })
    }

    /// The service maps keys to paths only in a query that is otherwise sound.
    pub(super) fn refuse_order_key(&mut self) {
        if self.faults.is_empty() {
            let message = "Unsupported ORDER BY clause. ORDER BY item expression could not be \
                           mapped to a document path.";
            self.record(|| Fault { code: 2206, span: None, message: message.into() });
        }
    }
}
