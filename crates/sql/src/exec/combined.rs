//! Pages a query whose rows each depend on many documents: aggregates, groups and distinct values.
//!
//! Such rows come in the order of their keys, and a token holds the keys of the last. Keys that
//! are paths of the document come first, so a page reads only the documents of its own rows and of
//! those that tie with them on all such keys.

use cosmolite_model::Value;

use super::cursor::{Cursor, fingerprint};
use super::page::Run;
use crate::datum::Datum;
use crate::error::Result;
use crate::eval::{CollectedRow, Collector, Matches, write_datum};
use crate::memory::block_bytes;
use crate::position::{Containers, Position, compare_leading, compare_rows};
use crate::program::{INPUT, OrderKey, Select};
use crate::request::ResumeFilter;

impl<'a> Run<'a> {
    pub(super) fn combined(
        &mut self,
        stages: &'a [Select],
        cursor: Option<Cursor>,
    ) -> Result<Option<Cursor>> {
        let order = &self.query.access.row_order.keys;
        let empty = self.evaluator.budget;
        let mut collector = Collector::new(&stages[0]);
        let mut more = self.first_stage(&stages[0], cursor.as_ref(), &mut collector)?;
        for select in &stages[1..] {
            let rows = collector.finish(&mut self.evaluator, &[])?;
            let input_bytes = self.evaluator.budget.taken_since(empty);
            collector = Collector::new(select);
            for row in rows.into_iter().filter(|row| row.value.is_defined()) {
                self.evaluator.slots[INPUT] = row.value;
                self.collect(select, &mut collector)?;
            }
            self.evaluator.budget.give_back(input_bytes);
        }
        let mut rows = collector.finish(&mut self.evaluator, order)?;
        self.give_keys(&mut rows, &stages[stages.len() - 1])?;

        let mut last_keys = None;
        for row in rows.drain(cursor.map_or(0, |cursor| first_after(&rows, &cursor, order))..) {
            if !self.pager.offer(|out| write_datum(&row.value, out))? {
                more = true;
                break;
            }
            if self.pager.is_satisfied() {
                return Ok(None);
            }
            last_keys = Some(row.keys);
        }
        let after = |keys| Cursor { position: Position { keys, number: 0 }, ..Cursor::default() };
        Ok(last_keys.filter(|_| more).map(after))
    }

    /// Gives `true` if it left documents for later pages.
    fn first_stage(
        &mut self,
        select: &'a Select,
        cursor: Option<&Cursor>,
        collector: &mut Collector<'a, 'a>,
    ) -> Result<bool> {
        let access = &self.query.access;
        if !self.query.program.reads_documents {
            self.collect(select, collector)?;
        } else if access.only_counts
            && let Some(count) = self.source.count(&access.predicate)
        {
            collector.add_totals(std::iter::repeat(count?));
        } else if let Some(totals) = access.totals.as_ref().and_then(|it| self.totals(it)) {
            collector.add_totals(totals?);
            self.count_as_scanned(0..=u64::MAX);
        } else {
            return self.read(select, cursor, collector);
        }
        Ok(false)
    }

    fn read(
        &mut self,
        select: &'a Select,
        cursor: Option<&Cursor>,
        collector: &mut Collector<'a, 'a>,
    ) -> Result<bool> {
        let order = self.query.reading_order();
        let from = match cursor {
            _ if order.is_empty() => None,
            Some(cursor) => Some(cursor.first_alike_group(order)),
            None => self.resumed_groups(order)?,
        };
        let (mut current, mut returned_before) = (Vec::new(), 0);
        let mut documents = self.documents(order, from.as_ref(), Containers::Tied)?;
        while let Some(row) = self.next_document(&mut documents)? {
            let keys = self.evaluator.position(row, order, Containers::Tied)?.keys;
            if keys != current {
                if cursor.is_some_and(|cursor| cursor.is_alike(&current)) {
                    returned_before = collector.rows_and_groups();
                }
                if collector.rows_and_groups() - returned_before > self.pager.room() {
                    return Ok(true);
                }
                current = keys;
            }
            self.enter(row)?;
            let matched = self.collect(select, collector)?;
            self.work = self.work_with(row, matched);
        }
        self.count_as_scanned(0..=u64::MAX);
        Ok(false)
    }

    /// Where a client wants ordered groups to start. They have no rid, so all that tie come again.
    fn resumed_groups(&self, order: &[OrderKey]) -> Result<Option<Position>> {
        let Some(filter) = &self.query.resume_filter else { return Ok(None) };
        if filter.keys.len() != self.query.order().len() {
            return Err(ResumeFilter::invalid());
        }
        let after = filter.exclude && filter.number.is_none();
        Ok(Some(Position::at_edge(filter.group_keys.clone(), after, order)))
    }

    /// Adds the matches in the current input, and says whether there were any.
    fn collect(&mut self, select: &Select, collector: &mut Collector<'a, 'a>) -> Result<bool> {
        let mut matches = Matches::new(select);
        let mut matched = false;
        while matches.advance(&mut self.evaluator)? {
            collector.add(&mut self.evaluator)?;
            matched = true;
        }
        Ok(matched)
    }

    /// Gives keys to rows that are not groups, and sorts by them.
    fn give_keys(&mut self, rows: &mut [CollectedRow<'_>], select: &Select) -> Result<()> {
        if select.grouping.is_some() {
            return Ok(());
        }
        let row_order = &self.query.access.row_order;
        let keys_bytes = block_bytes(row_order.members.len().max(1) * size_of::<Value>());
        self.evaluator.budget.take(rows.len() * keys_bytes)?;
        for (ordinal, row) in (0_i64..).zip(rows.iter_mut()) {
            row.keys = match &row.value {
                Datum::Value(value) if !row_order.members.is_empty() => {
                    row_order.members.iter().map(|name| value.get(name).cloned().into()).collect()
                }
                Datum::Value(value) if select.distinct => vec![value.clone()],
                _ => vec![Value::from(ordinal)],
            };
        }
        rows.sort_unstable_by(|left, right| compare_rows(&left.keys, &right.keys, &row_order.keys));
        Ok(())
    }
}

/// If the row of an abridged token has gone, the rows that begin alike come again.
fn first_after(rows: &[CollectedRow<'_>], cursor: &Cursor, order: &[OrderKey]) -> usize {
    let keys = &cursor.position.keys;
    let Some(wanted) = cursor.fingerprint else {
        return rows.partition_point(|row| compare_rows(&row.keys, keys, order).is_le());
    };
    let first = match order {
        [] => rows.partition_point(|row| row.keys < *keys),
        _ => {
            let start = cursor.first_alike_group(order).keys;
            rows.partition_point(|row| compare_leading(&row.keys, &start, order).is_lt())
        }
    };
    let exact = rows[first..].iter().position(|row| fingerprint(&row.keys) == wanted);
    first + exact.map_or(0, |distance| distance + 1)
}
