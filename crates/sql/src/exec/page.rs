//! One page of a query: what it is asked, what it gives, and what its two strategies share.

use std::ops::RangeInclusive;

use super::cursor::Cursor;
use super::pager::Pager;
use crate::error::Result;
use crate::eval::Evaluator;
use crate::{Environment, Query, Row, Source};

#[derive(Clone, Copy, Debug)]
pub struct PageRequest<'a> {
    pub rows_max: usize,
    /// The token of the page before.
    pub continuation: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// JSON values joined by commas.
    pub rows: String,
    pub row_count: usize,
    /// `None` on the last page.
    pub continuation: Option<String>,
    pub work: Work,
}

/// The documents that the service would have loaded for a page. It follows from the query and the
/// indexing policy, and not from how many documents the source offered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    pub documents_loaded: u64,
    pub bytes_loaded: u64,
    /// Those of them that had a match.
    pub documents_matched: u64,
}

pub(super) struct Run<'a> {
    pub query: &'a Query,
    pub source: &'a dyn Source,
    pub evaluator: Evaluator<'a>,
    pub pager: Pager,
    pub work: Work,
}

impl Query {
    pub fn run_page(
        &self,
        source: &dyn Source,
        request: PageRequest<'_>,
        environment: Environment<'_>,
    ) -> Result<Page> {
        run(self, source, request, environment)
    }
}

fn run<'a>(
    query: &'a Query,
    source: &'a dyn Source,
    request: PageRequest<'_>,
    environment: Environment<'a>,
) -> Result<Page> {
    let program = &query.program;
    query.check_sortable()?;
    let cursor = request.continuation.map(Cursor::parse).transpose()?;
    let produced = cursor.as_ref().map_or(0, |cursor| cursor.produced);
    let mut run = Run {
        query,
        source,
        evaluator: Evaluator::new(program, environment),
        pager: Pager::new(program, produced, request.rows_max),
        work: Work::default(),
    };
    run.evaluator.source = Some(source);
    let next = match &program.stages[..] {
        _ if run.pager.is_satisfied() => None,
        [select] if query.streams() => run.streamed(select, cursor)?,
        stages => run.combined(stages, cursor)?,
    };
    Ok(Page {
        row_count: run.pager.rows,
        continuation: next.map(|next| Cursor { produced: run.pager.produced, ..next }.to_token()),
        rows: run.pager.json,
        // The service counts in its index, however we came by the number.
        work: if query.access.loads_nothing { Work::default() } else { run.work },
    })
}

impl<'a> Run<'a> {
    pub(super) fn enter(&mut self, row: Row<'a>) -> Result<()> {
        self.evaluator.set_document(row);
        self.evaluator.loaded = self.query.access.lookups == 0;
        self.evaluator.spend(4)
    }

    /// Counts every document with one of these numbers as loaded, if the service would have scanned
    /// where the source may have used an index.
    pub(super) fn count_as_scanned(&mut self, numbers: RangeInclusive<u64>) {
        if self.query.access.scans_for_search
            && let Some((documents_loaded, bytes_loaded)) = self.source.measure(numbers)
        {
            self.work = Work { documents_loaded, bytes_loaded, ..self.work };
        }
    }

    /// The work so far, with that for the current document.
    pub(super) fn work_with(&self, row: Row<'a>, matched: bool) -> Work {
        let loaded = u64::from(self.evaluator.loaded);
        Work {
            documents_loaded: self.work.documents_loaded + loaded,
            bytes_loaded: self.work.bytes_loaded + loaded * row.document.size_bytes() as u64,
            documents_matched: self.work.documents_matched + u64::from(matched),
        }
    }
}
