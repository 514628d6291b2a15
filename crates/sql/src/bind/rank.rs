//! Binds the orders that follow a score: `ORDER BY VectorDistance(...)` and `ORDER BY RANK`.

use cosmolite_model::limits::QUERY_JOINS_MAX;
use cosmolite_model::{Text, Value};

use super::Binder;
use crate::error::Fault;
use crate::functions::{self, Group, TEXT_SCORE, VECTOR_DISTANCE, VECTOR_SCORE};
use crate::limits::RANK_SCORES_MAX;
use crate::program::{Builtin, Expr, OrderKey, Ranking, Score, Select};
use crate::syntax::{self, ExprKind, Span};

/// It is no function of one document, so the table of functions lacks it.
pub(crate) const FULL_TEXT_SCORE: &str = "FullTextScore";

const NO_SCORE: &str = "The ORDER BY RANK clause must be followed by a VectorDistance and/or a \
                        FullTextScore function call.";

impl Binder<'_> {
    /// The key of a query that is ordered by one score, nearest or best first.
    pub(super) fn score_key(&mut self, query: &syntax::Select) -> Option<OrderKey> {
        let [written] = query.sort_keys() else { return None };
        let span = written.expr.span;
        let ExprKind::Call(name, arguments) = &*written.expr.kind else { return None };
        let function = functions::lookup(&name.node).filter(|function| {
            (function.group == Group::Vector || Builtin(function).is(TEXT_SCORE))
                && function.arity.accepts(arguments.len())
        })?;
        let bound = self.score_arguments(arguments);
        if !Builtin(function).is(VECTOR_DISTANCE) {
            let score = self.with_policy(function, bound, arguments);
            return Some(OrderKey::of_score(score, written.descending == Some(true)));
        }
        if written.descending.is_some() {
            let message = "Specifying a sorting order (ASC or DESC) with VectorDistance function \
                           is not supported. The most similar results always come first.";
            self.fault(span, 2214, message);
        }
        let (distance, metric) = self.vector_call(function, bound, arguments);
        Some(OrderKey::of_score(distance, metric.is_similarity()))
    }

    /// Each must be a constant or a single value of the document, since no loop has run yet.
    fn score_arguments(&mut self, arguments: &[syntax::Expr]) -> Vec<Expr> {
        let bind = |argument: &syntax::Expr| match self.expr(argument) {
            constant @ Expr::Constant(_) => constant,
            other => match self.path_key(&other, argument.span) {
                Some(key) if key.path.as_ref().is_some_and(|it| it.is_single_valued()) => key.expr,
                _ => {
                    self.refuse_order_key();
                    Expr::UNDEFINED
                }
            },
        };
        arguments.iter().map(bind).collect()
    }

    pub(super) fn ranking(&mut self, query: &syntax::Select, select: &Select) -> Option<Ranking> {
        let (rank, clause) = (query.rank()?, query.order_by.as_ref()?.span);
        let conflicts = conflicts(query, select, clause);
        if !conflicts.is_empty() {
            // The service reports these ahead of any fault inside the clauses.
            self.faults.splice(..0, conflicts);
            return None;
        }
        let (written, weights) = rank.fused_scores();
        if rank.arguments_of("RRF").is_some() && written.len() < 2 {
            self.fault(clause, 2221, NO_SCORE);
            return None;
        }
        if written.len() > RANK_SCORES_MAX {
            let message = format!("The RRF function takes at most {RANK_SCORES_MAX} scores.");
            self.fault(rank.span, 2050, message);
            return None;
        }
        let scores = written.iter().filter_map(|score| self.score(score, clause)).collect();
        let weights = weights.and_then(|weights| self.weights(weights, written.len(), clause));
        Some(Ranking { scores, weights })
    }

    fn score(&mut self, score: &syntax::Expr, clause: Span) -> Option<Score> {
        if let Some([text, terms @ ..]) = score.arguments_of(FULL_TEXT_SCORE) {
            // The plan repeats the text's expression for each term.
            let copy_bytes = (text.span.end - text.span.start) * size_of::<syntax::Expr>();
            self.reserve(copy_bytes.saturating_mul(terms.len()), score.span);
            let text = self.score_arguments(std::slice::from_ref(text)).pop()?;
            let terms = self.terms(terms, score.span)?;
            self.has_slow_calls = true;
            return Some(Score::Text { language: self.language(&text), text, terms });
        }
        let function = functions::lookup(VECTOR_SCORE)?;
        match score.arguments_of(VECTOR_DISTANCE) {
            Some(arguments) if function.arity.accepts(arguments.len()) => {
                let bound = self.score_arguments(arguments);
                Some(Score::Vector(self.with_policy(function, bound, arguments)))
            }
            _ => {
                self.fault(clause, 2221, NO_SCORE);
                None
            }
        }
    }

    fn terms(&mut self, terms: &[syntax::Expr], span: Span) -> Option<Vec<Text>> {
        let text = |term: &Expr| term.as_constant()?.as_str().map(Text::from);
        let terms = self.exprs(terms).iter().map(text).collect::<Option<Vec<_>>>();
        let terms = terms.filter(|terms| !terms.is_empty());
        if terms.is_none() {
            let message = "The FullTextScore function requires a path and then one or more \
                           terms, each a string literal or a parameter.";
            self.fault(span, 2241, message);
        }
        terms
    }

    fn weights(&mut self, written: &syntax::Expr, scores: usize, clause: Span) -> Option<Vec<f64>> {
        let known_faults = self.faults.len();
        let bound = self.expr(written);
        // The service reports only that the array is no literal.
        self.faults.truncate(known_faults);
        let weight = |value: &Value| value.as_f64().filter(|weight| weight.is_finite());
        let listed = bound.as_constant().and_then(Value::as_array).filter(|it| it.len() == scores);
        let weights = listed.and_then(|listed| listed.iter().map(weight).collect());
        if weights.is_none() {
            let message = "The last parameter of the RRF function is an optional array of \
                           weights. When present, it must be a literal array of numbers, one for \
                           each of the component scores used for the RRF function. The length of \
                           this array must be the same as the number of the component scores.";
            self.fault(clause, 2229, message);
        }
        weights
    }
}

/// The faults of clauses that cannot go with a rank, which belongs to a whole item.
fn conflicts(query: &syntax::Select, select: &Select, clause: Span) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut refuse = |span, code, subject: &str| {
        let message = format_args!("{subject} not allowed with the ORDER BY RANK clause.");
        faults.push(Fault::at(span, code, message));
    };
    match &query.sources[..] {
        [] => refuse(clause, 2221, "A query without FROM is"),
        [first, .., last] => refuse(first.span().to(last.span()), 2224, "The JOIN operator is"),
        [_] => {}
    }
    for source in query.sources.iter().take(QUERY_JOINS_MAX + 1) {
        if source.iterates {
            refuse(source.span(), 2223, "The FROM clause with the IN operator is");
        } else if matches!(*source.input.kind, ExprKind::Subquery(..)) {
            refuse(source.input.span, 2225, "Subqueries in the FROM clause are");
        }
    }
    if select.combines_rows() {
        refuse(clause, 2226, "DISTINCT, GROUP BY and aggregates are");
    }
    faults
}
