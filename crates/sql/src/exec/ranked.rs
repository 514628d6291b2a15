//! Ranks the documents for an `ORDER BY RANK` that reaches a partition as it was written. Across
//! partitions a client does the fusing, by `plan::hybrid`.

use std::collections::BTreeMap;
use std::rc::Rc;

use cosmolite_model::{Text, Value};

use super::page::Run;
use super::scored::scores_of_hits;
use crate::access::Total;
use crate::datum::Datum;
use crate::error::Result;
use crate::functions::FunctionError;
use crate::memory::{TREE_BYTES_PER_TEXT_BYTE, heap_bytes};
use crate::program::{Expr, Ranking, Score, Select};
use crate::search::text::{Frequencies, Statistics, Term, Words};
use crate::search::{Language, TextPath};
use crate::{Predicate, Row};

/// Reciprocal rank fusion adds this to each rank, as every SDK does.
const RANK_OFFSET: f64 = 60.0;
/// The memory for one match: its row, its scores and its rank.
const MATCH_BYTES: usize = 128;

impl<'a> Run<'a> {
    /// Tells the evaluator what [`Expr::Rank`] stands for.
    pub(super) fn rank(&mut self, ranking: &Ranking, select: &Select) -> Result<()> {
        match &ranking.scores[..] {
            [only] => self.evaluator.lone_score = Some(Rc::new(self.score(only)?)),
            _ => self.fuse(ranking, select)?,
        }
        Ok(())
    }

    /// Gives each match its key. A rank depends on the scores of all other matches.
    fn fuse(&mut self, ranking: &Ranking, select: &Select) -> Result<()> {
        let mut matches = BTreeMap::new();
        for row in self.source.candidates(&self.query.access, 0) {
            let row = row?;
            self.enter(row)?;
            if self.evaluator.finds_match(select, Datum::Text(row.document.view()))? {
                self.evaluator.budget.take(MATCH_BYTES)?;
                matches.insert(row.number, row);
            }
        }
        let mut keys = vec![0.0; matches.len()];
        for (at, score) in ranking.scores.iter().enumerate() {
            let score = self.score(score)?;
            let scores = self.indexed_scores(&score, &matches);
            let scores = scores.unwrap_or_else(|| self.evaluated_scores(&score, &matches))?;
            let weight = ranking.weights.as_ref().map_or(1.0, |weights| weights[at]);
            for (key, rank) in keys.iter_mut().zip(ranks(&scores)) {
                *key -= weight / (RANK_OFFSET + rank as f64);
            }
        }
        self.evaluator.ranks = matches.into_keys().zip(keys).collect();
        Ok(())
    }

    fn evaluated_scores(&mut self, score: &Expr, matches: &Matches<'a>) -> Result<Scores> {
        let score_of = |row: &Row<'a>| {
            self.enter(*row)?;
            Ok(self.evaluator.scoped(|evaluator| evaluator.value(score))?.as_f64())
        };
        matches.values().map(score_of).collect()
    }

    /// The scores of a text, if the source has its index.
    fn indexed_scores(&self, score: &Expr, matches: &Matches<'a>) -> Option<Result<Scores>> {
        let (text, terms, statistics) = score.as_text_score()?;
        let among = Some(&self.query.access);
        Some(scores_of_hits(self.source, among, &text, &terms, &statistics)?.map(|hits| {
            let mut hits = hits.into_iter().peekable();
            let score_of = |row: &Row<'_>| {
                while hits.next_if(|(number, _)| *number < row.number).is_some() {}
                let hit = hits.next_if(|(number, _)| *number == row.number).map(|(_, it)| it);
                hit.or_else(|| text.is_in(row.document.view()).then_some(0.0))
            };
            matches.values().map(score_of).collect()
        }))
    }

    /// The score as an expression of one document, as a client would have sent it.
    fn score(&mut self, score: &Score) -> Result<Expr> {
        Ok(match score {
            Score::Vector(score) => score.clone(),
            Score::Text { text, terms, language } => {
                let statistics = self.statistics(text, terms, *language)?;
                let terms = Vec::from_iter(terms.iter().cloned().map(Value::String));
                Expr::text_score(*language, text.clone(), terms.into(), &statistics)
            }
        })
    }

    /// They are of every document in the source, whether or not it matches.
    fn statistics(
        &mut self,
        text: &Expr,
        terms: &[Text],
        language: Language,
    ) -> Result<Statistics> {
        let terms: Vec<_> = terms.iter().map(|term| Term::exact(term, language)).collect();
        if let Some(text) = text.stored_path().map(|path| TextPath { path, language }) {
            let hits = terms.iter().map(|term| Total::Hits(text.clone(), term.clone()));
            let totals = [Total::Words(text.clone()), Total::Documents].into_iter().chain(hits);
            let counts = self.totals(&Vec::from_iter(totals)).transpose()?.unwrap_or_default();
            if let [words, documents, hits @ ..] =
                &Vec::from_iter(counts.iter().map(|it| *it as f64))[..]
            {
                return Ok(Statistics {
                    documents: *documents,
                    words: *words,
                    hits: hits.to_vec(),
                });
            }
        }
        let mut statistics = Statistics::empty(terms.len());
        for row in self.source.rows(&Predicate::EVERYTHING, 0) {
            self.enter(row?)?;
            self.evaluator.spend(terms.len())?;
            let text = self.evaluator.scoped(|evaluator| evaluator.value(text))?;
            self.evaluator.budget.check(TREE_BYTES_PER_TEXT_BYTE * heap_bytes(&text))?;
            let words = text.as_str().map(|it| Words::of(it, language));
            let found = words.map(|words| Frequencies::of(&words, &terms)).transpose();
            statistics.add(found.map_err(FunctionError::from)?.as_ref());
        }
        Ok(statistics)
    }

    /// `None` unless the source has the indexes for all of them.
    pub(super) fn totals(&self, totals: &[Total]) -> Option<Result<Vec<u64>>> {
        let count = |total: &Total| match total {
            Total::Documents => self.source.count(&Predicate::EVERYTHING),
            Total::Words(text) => self.source.count_words(text),
            Total::Hits(text, term) => {
                Some(self.source.hits(text, term, None)?.map(|hits| hits.len() as u64))
            }
        };
        totals.iter().map(count).collect()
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
