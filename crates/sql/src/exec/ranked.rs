//! Ranks the documents for an `ORDER BY RANK` that reaches a partition as it was written. Across
//! partitions a client does the fusing, by `plan::hybrid`.

use std::collections::BTreeMap;

use cosmolite_model::Text;

use super::page::Run;
use crate::datum::Datum;
use crate::error::Result;
use crate::functions::FunctionError;
use crate::memory::{TREE_BYTES_PER_TEXT_BYTE, heap_bytes};
use crate::program::{Expr, Ranking, Score, Select};
use crate::search::Language;
use crate::search::text::{Frequencies, Statistics, Term, Words};
use crate::{Predicate, Row};

/// Reciprocal rank fusion adds this to each rank, as every SDK does.
const RANK_OFFSET: f64 = 60.0;
/// The memory for one match: its row, its scores and its rank.
const MATCH_BYTES: usize = 128;

impl<'a> Run<'a> {
    /// Gives each match its key for [`Expr::Rank`].
    pub(super) fn rank_matches(&mut self, ranking: &Ranking, select: &Select) -> Result<()> {
        let mut matches = BTreeMap::new();
        for row in self.source.rows(&self.query.access.predicate, 0) {
            let row = row?;
            self.enter(row)?;
            if self.evaluator.finds_match(select, Datum::Text(row.document.view()))? {
                self.evaluator.budget.take(MATCH_BYTES)?;
                matches.insert(row.number, row);
            }
        }
        let mut keys = vec![0.0; matches.len()];
        for (at, score) in ranking.scores.iter().enumerate() {
            let scores = match score {
                Score::Vector(score) => self.vector_scores(score, &matches)?,
                Score::Text { text, terms, language } => {
                    self.text_scores(text, terms, *language, &matches)?
                }
            };
            let weight = ranking.weights.as_ref().map_or(1.0, |weights| weights[at]);
            for (key, rank) in keys.iter_mut().zip(ranks(&scores)) {
                *key -= weight / (RANK_OFFSET + rank as f64);
            }
        }
        self.evaluator.ranks = matches.into_keys().zip(keys).collect();
        Ok(())
    }

    fn vector_scores(&mut self, score: &Expr, matches: &Matches<'a>) -> Result<Scores> {
        let score_of = |row: &Row<'a>| {
            self.enter(*row)?;
            Ok(self.evaluator.scoped(|evaluator| evaluator.value(score))?.as_f64())
        };
        matches.values().map(score_of).collect()
    }

    /// The statistics are of every document in the source, whether or not it matches.
    fn text_scores(
        &mut self,
        text: &Expr,
        terms: &[Text],
        language: Language,
        matches: &Matches<'a>,
    ) -> Result<Scores> {
        let terms: Vec<_> = terms.iter().map(|term| Term::exact(term, language)).collect();
        let (mut statistics, before) = (Statistics::empty(terms.len()), self.evaluator.budget);
        let mut texts = Vec::with_capacity(matches.len());
        for row in self.source.rows(&Predicate::EVERYTHING, 0) {
            let row = row?;
            self.enter(row)?;
            self.evaluator.spend(terms.len())?;
            let text = self.evaluator.scoped(|evaluator| evaluator.value(text))?;
            self.evaluator.budget.check(TREE_BYTES_PER_TEXT_BYTE * heap_bytes(&text))?;
            let words = text.as_str().map(|it| Words::of(it, language));
            let found = words.map(|words| Frequencies::of(&words, &terms)).transpose();
            let found = found.map_err(FunctionError::from)?;
            statistics.add(found.as_ref());
            if matches.contains_key(&row.number) {
                self.evaluator.budget.take(terms.len() * size_of::<usize>())?;
                texts.push(found);
            }
        }
        self.evaluator.budget = before;
        Ok(texts.iter().map(|text| text.as_ref().map(|text| statistics.bm25(text))).collect())
    }
}

/// The documents that pass the filter, by number.
type Matches<'a> = BTreeMap<u64, Row<'a>>;
/// One for each match, in the same order.
type Scores = Vec<Option<f64>>;

/// The rank of each score, from 1. Equal scores share a rank, and a missing one comes last.
fn ranks(scores: &[Option<f64>]) -> impl Iterator<Item = usize> {
    let mut distinct: Vec<f64> = scores.iter().flatten().copied().collect();
    distinct.sort_unstable_by(|left, right| right.total_cmp(left));
    distinct.dedup();
    let better = move |score: Option<f64>| distinct.partition_point(|other| Some(*other) > score);
    scores.iter().map(move |score| 1 + better(*score))
}
