//! Pages a query whose rows each depend on many documents: aggregates, groups and distinct values.
//!
//! Such rows come in the order of their keys, and a token holds the keys of the last. If an index
//! has the first key, a page reads only the documents of its own rows. If not, it reads them all.

use cosmolite_model::Value;

use super::Position;
use super::collector::{CollectedRow, Collector};
use super::cursor::{Cursor, fingerprint};
use super::loops::Matches;
use super::output::write_datum;
use super::page::Run;
use crate::datum::Datum;
use crate::error::Result;
use crate::program::{Expr, INPUT, Select};

impl<'a> Run<'a> {
    pub(super) fn combined(
        &mut self,
        stages: &'a [Select],
        cursor: Option<Cursor>,
    ) -> Result<Option<Cursor>> {
        let mut collector = Collector::new(&stages[0]);
        let mut more = self.first_stage(&stages[0], cursor.as_ref(), &mut collector)?;
        for select in &stages[1..] {
            let rows = collector.finish(&mut self.evaluator)?;
            collector = Collector::new(select);
            for row in rows.into_iter().filter(|row| row.value.is_defined()) {
                self.evaluator.slots[INPUT] = row.value;
                self.collect(select, &mut collector)?;
            }
        }
        let mut rows = collector.finish(&mut self.evaluator)?;
        give_keys(&mut rows, &stages[stages.len() - 1]);

        let mut last_keys = None;
        for row in rows.drain(cursor.map_or(0, |cursor| first_after(&rows, &cursor))..) {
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
            collector.add_count(count?);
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
        let first_key = cursor.and_then(|cursor| cursor.position.keys.first());
        let from = first_key
            .filter(|_| !order.is_empty())
            .map(|key| Position::at_edge(vec![Datum::Value(key.clone()).into_key()], false, order));
        // The row of an abridged token may lie any distance on.
        let may_pause = !order.is_empty() && cursor.is_none_or(|at| at.fingerprint.is_none());
        let (mut current, mut returned_before) = (Vec::new(), 0);
        for row in self.documents(order, from.as_ref())? {
            let row = row?;
            let keys = self.evaluator.position(row, order)?.keys;
            if may_pause && keys != current {
                if from.as_ref().is_some_and(|from| from.keys == current) {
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
        Ok(false)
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
}

/// Gives keys to rows that are not groups, and sorts by them.
fn give_keys(rows: &mut [CollectedRow<'_>], select: &Select) {
    if select.grouping.is_some() {
        return;
    }
    for (ordinal, row) in (0_i64..).zip(rows.iter_mut()) {
        row.keys = match (&row.value, &select.projection) {
            (Datum::Value(value), Expr::Object(members)) if select.distinct => {
                members.iter().map(|(name, _)| value.get(name).cloned().into()).collect()
            }
            (Datum::Value(value), _) if select.distinct => vec![value.clone()],
            _ => vec![Value::from(ordinal)],
        };
    }
    rows.sort_by(|left, right| left.keys.cmp(&right.keys));
}

fn first_after(rows: &[CollectedRow<'_>], cursor: &Cursor) -> usize {
    let first = rows.partition_point(|row| row.keys <= cursor.position.keys);
    let exact = |wanted| rows[first..].iter().position(|row| fingerprint(&row.keys) == wanted);
    first + cursor.fingerprint.and_then(exact).map_or(0, |distance| distance + 1)
}
