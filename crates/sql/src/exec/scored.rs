//! Reads documents in the order of a score, best first, without scoring them all.
//!
//! The order is by *merit*: the sort key or its negative, whichever makes greater come first.

use std::collections::BinaryHeap;

use cosmolite_model::Value;
use itertools::Itertools;
use ordered_float::OrderedFloat;

use super::page::Run;
use crate::error::Result;
use crate::limits::SORTED_BYTES_MAX;
use crate::position::Position;
use crate::program::{Distance, Expr, OrderKey};
use crate::search::text::{Frequencies, Statistics};
use crate::search::{Probe, Term, TextPath};
use crate::{Access, Hit, Row, Rows, Source};

/// Scoring the hits cannot be interrupted, and takes time in the number of terms for each.
const TERMS_MAX: usize = 256;

/// The place of a document in the order. The greater comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    merit: OrderedFloat<f64>,
    /// The document's number, inverted if numbers rise among equals.
    tie: u64,
}

/// How one sort key turns scores into places.
#[derive(Clone, Copy)]
struct Order {
    /// A score times this is its merit.
    sign: f64,
    /// The merit of a document with no score.
    unscored: f64,
    numbers_fall: bool,
    /// Earlier pages had the places above this.
    from: Place,
}

impl Order {
    /// `None` for a position that no document can have.
    fn of(key: &OrderKey, from: Option<&Position>) -> Option<Self> {
        let sign = if key.descending { 1.0 } else { -1.0 };
        let undefined = sign * f64::NEG_INFINITY;
        let top = Place { merit: f64::INFINITY.into(), tie: u64::MAX };
        let mut order = Self { sign, unscored: undefined, numbers_fall: key.descending, from: top };
        if let Some(Position { keys, number }) = from {
            let merit = match keys.first()? {
                Value::Undefined => undefined,
                key => sign * key.as_f64()?,
            };
            order.from = Place { merit: merit.into(), tie: order.tie(*number) };
        }
        if key.expr == Expr::Rank {
            (order.sign, order.unscored) = (1.0, -Expr::LAST_RANK);
        }
        Some(order)
    }

    fn place(self, score: Option<f64>, number: u64) -> Place {
        let merit = score.map_or(self.unscored, |score| self.sign * score);
        Place { merit: merit.into(), tie: self.tie(number) }
    }

    /// It is its own inverse.
    fn tie(self, number: u64) -> u64 {
        if self.numbers_fall { number } else { !number }
    }
}

impl<'a> Run<'a> {
    /// The candidates at or after `from`. `None` if the source lacks the index for this key.
    pub(super) fn scored_rows(
        &self,
        key: &OrderKey,
        from: Option<&Position>,
    ) -> Option<Result<Rows<'a>>> {
        let (source, access, order) = (self.source, &self.query.access, Order::of(key, from)?);
        match self.evaluator.lone_score.as_deref().unwrap_or(&key.expr) {
            Expr::Distance(distance) => nearest(source, access, order, (**distance).clone()),
            other => {
                let (text, terms, statistics) = other.as_text_score()?;
                most_relevant(source, access, order, text, &terms, &statistics)
            }
        }
    }
}

/// Takes documents by the best place that their quantized vectors allow, and works out the real
/// place of each. A real place that no other document could pass is the next row.
fn nearest<'a>(
    source: &'a dyn Source,
    access: &Access,
    order: Order,
    distance: Distance,
) -> Option<Result<Rows<'a>>> {
    let is_nearest_first =
        (distance.as_score || distance.metric.is_similarity()) == (order.sign > 0.0);
    let probe = Probe::new(&distance.target, distance.metric).filter(|_| is_nearest_first)?;
    let mut possible = Vec::new();
    let visited = source.visit_vectors(&distance.path, access, &mut |number, vector, codes| {
        let best = probe.nearest_possible(vector, codes).map(|it| distance.result(it));
        possible.push(order.place(best, number));
    })?;
    let (mut possible, mut real) = (BinaryHeap::from(possible), BinaryHeap::<Place>::new());
    let places = std::iter::from_fn(move || {
        while possible.peek() > real.peek() {
            let number = order.tie(possible.pop()?.tie);
            let score = source.vector(&distance.path, number).and_then(|it| distance.to(it));
            real.extend(Some(order.place(score, number)).filter(|place| *place <= order.from));
        }
        real.pop()
    });
    Some(visited.map(|()| -> Rows<'a> { Box::new(rows_at(source, order, places)) }))
}

/// The documents that have a term come first, by their scores. The other texts all score zero, and
/// the documents with no text come last.
fn most_relevant<'a>(
    source: &'a dyn Source,
    access: &'a Access,
    order: Order,
    text: TextPath,
    terms: &[Term],
    statistics: &Statistics,
) -> Option<Result<Rows<'a>>> {
    // Only a client's made-up statistics could put a text with no term anywhere else.
    if order.sign < 0.0 || !statistics.is_plausible() {
        return None;
    }
    let hits = match scores_of_hits(source, Some(access), &text, terms, statistics)? {
        Ok(hits) => hits,
        Err(error) => return Some(Err(error)),
    };
    if !hits.iter().all(|(_, score)| score.is_finite() && *score > 0.0) {
        return None;
    }
    let places = hits.iter().map(|(number, score)| order.place(Some(*score), *number));
    let mut places: BinaryHeap<_> = places.filter(|place| *place <= order.from).collect();
    let with_terms = rows_at(source, order, std::iter::from_fn(move || places.pop()));

    let others = std::rc::Rc::new((text, hits));
    let those_with = move |score: Option<f64>| {
        let first = order.from.min(order.place(score, order.tie(u64::MAX)));
        let rows = match order.tie(first.tie) {
            _ if first.merit != order.place(score, 0).merit => Box::new(std::iter::empty()),
            last if order.numbers_fall => source.candidates_backwards(access, last),
            first => source.candidates(access, first),
        };
        let others = std::rc::Rc::clone(&others);
        rows.filter_ok(move |row| {
            let (text, hits) = &*others;
            text.is_in(row.document.view()) == score.is_some()
                && hits.binary_search_by_key(&row.number, |(number, _)| *number).is_err()
        })
    };
    Some(Ok(Box::new(with_terms.chain([Some(0.0), None].into_iter().flat_map(those_with)))))
}

/// The number and the score of each document that has any of the terms, by number. With `among`,
/// documents that cannot match may be left out. `None` if the source lacks the index, or if the hits
/// would take more memory than a sort may.
pub(super) fn scores_of_hits(
    source: &dyn Source,
    among: Option<&Access>,
    text: &TextPath,
    terms: &[Term],
    statistics: &Statistics,
) -> Option<Result<Vec<(u64, f64)>>> {
    if terms.len() > TERMS_MAX {
        return None;
    }
    let mut room = SORTED_BYTES_MAX / size_of::<Hit>();
    let lists = terms.iter().map(|term| {
        let hits = source.hits(text, term, among)?;
        room = room.checked_sub(hits.as_ref().map_or(0, Vec::len))?;
        Some(hits)
    });
    Some(lists.collect::<Option<Result<Vec<_>>>>()?.map(|lists| {
        let tagged = lists.iter().enumerate().map(|(at, hits)| hits.iter().map(move |it| (at, it)));
        let mut merged = tagged.kmerge_by(|left, right| left.1.number < right.1.number).peekable();
        let mut found = Frequencies { words: 0, occurrences: vec![0; terms.len()] };
        let (bm25, mut scores) = (statistics.scorer(), Vec::new());
        while let Some(&(_, first)) = merged.peek() {
            found.words = first.words;
            found.occurrences.fill(0);
            while let Some((at, hit)) = merged.next_if(|(_, hit)| hit.number == first.number) {
                found.occurrences[at] = hit.occurrences;
            }
            scores.push((first.number, bm25(&found)));
        }
        scores
    }))
}

fn rows_at<'a>(
    source: &'a dyn Source,
    order: Order,
    places: impl Iterator<Item = Place>,
) -> impl Iterator<Item = Result<Row<'a>>> {
    places.filter_map(move |place| source.row(order.tie(place.tie)).transpose())
}
