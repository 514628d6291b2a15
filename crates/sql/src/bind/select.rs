//! Binds the clauses that queries and subqueries share.

use std::collections::BTreeSet;
use std::mem;

use cosmolite_model::Text;
use cosmolite_model::limits::QUERY_JOINS_MAX;

use super::{Aggregates, Binder, Clause, Origin};
use crate::limits::GROUP_KEYS_MAX;
use crate::path::Step;
use crate::program::{Expr, Grouping, INPUT, Input, Loop, Select, Slot};
use crate::syntax::{self, Connective, ExprKind, Projection, Span};

impl Binder<'_> {
    /// Leaves the select's names in scope. With `outermost`, its `FROM` names the container.
    pub(super) fn select(&mut self, query: &syntax::Select, outermost: bool) -> Select {
        let outer_aggregates =
            mem::replace(&mut self.aggregates, Aggregates::Misplaced(Clause::Where));
        let was_correlated = mem::replace(&mut self.is_correlated, !outermost);
        let (first_variable, first_use) = (self.variables.len(), self.ungrouped.len());
        let (loops, slots) = self.sources(query, outermost);
        let mut conditions = Vec::new();
        if let Some(filter) = &query.filter {
            push_conjuncts(self.expr(filter), &mut conditions);
        }
        let keys = self.group_by(&query.group_by);

        let first_projected_use = self.ungrouped.len();
        let (projection, grouping) = self.grouped_projection(query, keys, &slots);
        if grouping.is_some() {
            self.refuse_ungrouped(first_projected_use, first_variable, 2102, "select list");
        }
        let uses = self.ungrouped.split_off(first_use);
        self.ungrouped.extend(uses.into_iter().filter(|used| used.variable < first_variable));
        (self.aggregates, self.is_correlated) = (outer_aggregates, was_correlated);
        let distinct = query.distinct;
        Select { loops, conditions, indexed_conditions: None, grouping, projection, distinct }
    }

    pub(super) fn subquery(&mut self, query: &syntax::Select, outermost: bool) -> Box<Select> {
        let first_variable = self.variables.len();
        let select = Box::new(self.select(query, outermost));
        self.variables.truncate(first_variable);
        self.refuse_outer_clauses(query);
        select
    }

    fn refuse_outer_clauses(&mut self, query: &syntax::Select) {
        let mut refuse = |span, code, clause: &str| {
            self.fault(span, code, format_args!("{clause} is not supported in subqueries."));
        };
        match &query.order_by {
            Some(order) if query.rank().is_some() => {
                refuse(order.span, 2228, "The ORDER BY RANK clause");
            }
            Some(order) => refuse(order.span, 2202, "'ORDER BY'"),
            None => {}
        }
        if query.offset_limit.is_some() {
            refuse(query.spans.offset_limit, 2204, "'OFFSET LIMIT' clause");
        }
        if query.top.is_some() {
            refuse(query.spans.top, 2203, "'TOP'");
        }
    }

    /// The loops, and the slot of each source.
    fn sources(&mut self, query: &syntax::Select, outermost: bool) -> (Vec<Loop>, Vec<Slot>) {
        let sources = &query.sources;
        if sources.len() > QUERY_JOINS_MAX + 1 {
            let message = format!(
                "The SQL query exceeded the maximum number of joins. The allowed limit is \
                 {QUERY_JOINS_MAX}."
            );
            self.fault(query.spans.whole, 3002, message);
        }
        let first_variable = self.variables.len();
        let (mut loops, mut slots) = (Vec::new(), Vec::new());
        for source in sources.iter().take(QUERY_JOINS_MAX + 1) {
            let input = self.input(&source.input, outermost && slots.is_empty());
            let slot = self.slot_for(input, source.iterates, &mut loops);
            slots.push(slot);
            self.declare(source, slot, first_variable);
        }
        (loops, slots)
    }

    fn input(&mut self, input: &syntax::Expr, outermost: bool) -> Input {
        if let ExprKind::Subquery(_, query) = &*input.kind {
            let select = self.subquery(query, outermost);
            if !(outermost && select.combines_rows()) {
                return Input::Rows(select);
            }
            self.stages.push(*select);
            return Input::Previous;
        }
        let first_variable = self.variables.len();
        if outermost {
            self.reads_documents = true;
            self.variables.push((root_name(input), INPUT));
        }
        let value = self.expr(input);
        self.variables.truncate(first_variable);
        Input::Value(value)
    }

    /// A source that only renames a variable needs no loop.
    fn slot_for(&mut self, input: Input, iterates: bool, loops: &mut Vec<Loop>) -> Slot {
        let origin = match &input {
            Input::Value(Expr::Path(slot, steps)) if steps.is_empty() && !iterates => return *slot,
            Input::Value(value) => self.origin(value),
            Input::Previous => Origin::Unknown,
            Input::Rows(select) => self.origin(&select.projection),
        };
        let slot = self.new_slot(if iterates { origin.then(&Step::Each) } else { origin });
        loops.push(Loop { slot, input, iterates });
        slot
    }

    fn declare(&mut self, source: &syntax::Source, slot: Slot, first_variable: usize) {
        let Some(name) = source.name() else { return };
        if self.variables[first_variable..].iter().any(|(taken, _)| taken == name) {
            let span = source.alias.as_ref().map_or(source.input.span, |alias| alias.span);
            let message = format!(
                "The input set name or alias '{name}' is specified more than once in the FROM \
                 clause."
            );
            self.fault(span, 2021, message);
        }
        self.variables.push((name.clone(), slot));
    }

    fn group_by(&mut self, keys: &[syntax::Expr]) -> Vec<Expr> {
        if let Some(extra) = keys.get(GROUP_KEYS_MAX) {
            self.fault(extra.span, 3010, format!("GROUP BY takes at most {GROUP_KEYS_MAX} keys."));
        }
        self.aggregates = Aggregates::Misplaced(Clause::GroupBy);
        keys.iter().take(GROUP_KEYS_MAX).map(|key| self.group_key(key)).collect()
    }

    fn group_key(&mut self, key: &syntax::Expr) -> Expr {
        let bound = self.expr(key);
        if !key.contains(&|part| matches!(part, ExprKind::Name(_))) {
            let message = "Each GROUP BY expression must contain at least one property reference.";
            self.fault(key.span, 2110, message);
        }
        bound
    }

    fn grouped_projection(
        &mut self,
        query: &syntax::Select,
        keys: Vec<Expr>,
        sources: &[Slot],
    ) -> (Expr, Option<Grouping>) {
        let first_key = self.group_keys.len();
        self.group_keys.extend(keys);
        self.aggregates = Aggregates::Collected(Vec::new());
        let projection = self.projection(query, sources);
        let keys = self.group_keys.split_off(first_key);
        match mem::replace(&mut self.aggregates, Aggregates::Misplaced(Clause::Where)) {
            Aggregates::Collected(aggregates) if !(aggregates.is_empty() && keys.is_empty()) => {
                (projection, Some(Grouping { keys, aggregates }))
            }
            _ => (projection, None),
        }
    }

    fn projection(&mut self, query: &syntax::Select, sources: &[Slot]) -> Expr {
        let span = query.projection.span;
        match (&query.projection.node, sources) {
            (Projection::Value(value), _) => self.expr(value),
            (Projection::Columns(columns), _) => {
                let named = syntax::named(columns).zip(columns);
                self.object(named.map(|((name, value), column)| (name, column.name_span(), value)))
            }
            (Projection::Star, []) => {
                let message = "Syntax error, 'SELECT *' is not valid if FROM clause is omitted.";
                self.fault(span, 1021, message)
            }
            (Projection::Star, _) if !query.group_by.is_empty() => {
                self.fault(span, 2041, "'SELECT *' is not allowed with GROUP BY.")
            }
            (Projection::Star, [only]) => Expr::slot(*only),
            (Projection::Star, _) => {
                self.fault(span, 2042, "'SELECT *' is only valid with a single input set.")
            }
        }
    }

    pub(super) fn object<'e>(
        &mut self,
        members: impl Iterator<Item = (Text, Span, &'e syntax::Expr)>,
    ) -> Expr {
        let mut names = BTreeSet::new();
        let mut bound = Vec::new();
        for (name, span, value) in members {
            if !names.insert(name.clone()) {
                let message = format!(
                    "Object creation error, property name '{name}' specified more than once."
                );
                self.fault(span, 2022, message);
            }
            bound.push((name, self.expr(value)));
        }
        Expr::Object(bound)
    }

    pub(super) fn refuse_ungrouped(
        &mut self,
        first_use: usize,
        first_variable: usize,
        code: u16,
        place: &str,
    ) {
        let own = self.ungrouped[first_use..].iter().filter(|used| used.variable >= first_variable);
        for span in own.map(|used| used.span).collect::<Vec<_>>() {
            let message = format!(
                "Property reference '{}' is invalid in the {place} because it is not \
                 contained in either an aggregate function or the GROUP BY clause.",
                span.of(&self.spec.text)
            );
            self.fault(span, code, message);
        }
    }
}

fn root_name(mut path: &syntax::Expr) -> Text {
    while let ExprKind::Member(base, _) | ExprKind::Index(base, _) = &*path.kind {
        path = base;
    }
    path.implied_name().cloned().unwrap_or_default()
}

fn push_conjuncts(filter: Expr, conditions: &mut Vec<Expr>) {
    match filter {
        Expr::Chain(Connective::And, terms) => {
            terms.into_iter().for_each(|term| push_conjuncts(term, conditions));
        }
        always if always.as_constant() == Some(&true.into()) => {}
        condition => conditions.push(condition),
    }
}
