//! What ranking needs of a full-text index, for the items that a view shows.

use cosmolite_sql::{Access, Hit, QueryError, Row, Term, TextPath};

use super::selection::{Planner, Selection};
use crate::ops::txn::Deadline;
use crate::store::index::{StemPostings, TextIndex};
use crate::store::{Partition, View};
use crate::support::postings::Postings;

const POSTINGS_PER_CHECK: usize = 256;

pub(super) struct Texts<'a> {
    view: &'a View,
    text: &'a TextPath,
    indexes: Vec<(&'a Partition, &'a TextIndex)>,
    deadline: &'a Deadline,
}

impl<'a> Texts<'a> {
    /// `None` if a partition lacks the index.
    pub(super) fn of(view: &'a View, text: &'a TextPath, deadline: &'a Deadline) -> Option<Self> {
        Some(Self { view, text, indexes: view.indexes(text)?, deadline })
    }

    pub(super) fn hits(&self, term: &Term, among: Option<&Access>) -> Result<Vec<Hit>, QueryError> {
        let mut hits = Vec::new();
        for &(partition, index) in &self.indexes {
            if self.deadline.has_passed() {
                return Err(QueryError::Stopped);
            }
            let found = Planner::new(self.view, partition, usize::MAX).term(index, term);
            let found = found.unwrap_or_else(|| Selection::of_one_key(index.all_texts()));
            let mut counted = index.counts_of(term);
            for number in self.shown(partition, found, among) {
                let number = number?;
                hits.extend(match &mut counted {
                    Some(postings) => posted_hit(postings, number),
                    None => self.hit_in_text(partition, term, number)?,
                });
            }
        }
        hits.sort_by_key(|hit| hit.number);
        Ok(hits)
    }

    pub(super) fn count_words(&self) -> Result<u64, QueryError> {
        let mut words = 0;
        for &(partition, index) in &self.indexes {
            let is_whole = self.view.len_in(partition) == partition.by_number.len();
            if is_whole && self.view.hides_nothing_of(partition) {
                words += index.words;
                continue;
            }
            let mut lengths = index.all_texts();
            for number in self.shown(partition, Selection::of_one_key(index.all_texts()), None) {
                words += posted_hit(&mut lengths, number?).map_or(0, |hit| hit.words as u64);
            }
        }
        Ok(words)
    }

    /// The index has no positions, so a phrase is counted in the text. So is a fuzzy term.
    fn hit_in_text(
        &self,
        partition: &Partition,
        term: &Term,
        number: u64,
    ) -> Result<Option<Hit>, QueryError> {
        if self.deadline.has_passed() {
            return Err(QueryError::Stopped);
        }
        Hit::in_row(Row { number, document: &partition.item(number).document }, self.text, term)
    }

    fn shown(
        &self,
        partition: &'a Partition,
        found: Selection<'a>,
        among: Option<&Access>,
    ) -> impl Iterator<Item = Result<u64, QueryError>> {
        let scope = Planner::new(self.view, partition, usize::MAX).scope_among(among);
        let numbers = Postings::intersection([found.open()].into_iter().chain(scope).collect());
        let shows_all = self.view.hides_nothing_of(partition);
        (1..).zip(numbers).filter_map(move |(seen, number): (usize, _)| {
            if seen % POSTINGS_PER_CHECK == 0 && self.deadline.has_passed() {
                return Some(Err(QueryError::Stopped));
            }
            (shows_all || self.view.shows(partition.item(number))).then_some(Ok(number))
        })
    }
}

fn posted_hit(postings: &mut StemPostings<'_>, number: u64) -> Option<Hit> {
    let (_, counts) = postings.seek(|(_, own)| *own < number)?;
    Some(Hit { number, occurrences: counts.occurrences as usize, words: counts.words as usize })
}
