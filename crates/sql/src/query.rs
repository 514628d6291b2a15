//! A compiled query, and what a caller can learn of it before it runs.

use cosmolite_model::Text;

use crate::access::{self, Access, Total};
use crate::bind::bind;
use crate::error::{QueryError, Result};
use crate::program::{OrderKey, Program, Score};
use crate::request::ResumeFilter;
use crate::syntax::{self, Dialect};
use crate::{ItemPath, QuerySpec, Schema, TextPath};

/// A compiled query, with its parameters filled in.
#[derive(Clone, Debug)]
pub struct Query {
    pub(crate) syntax: Box<syntax::Select>,
    pub(crate) program: Program,
    pub(crate) access: Access,
    pub(crate) resume_filter: Option<ResumeFilter>,
}

impl Query {
    pub fn compile(spec: &QuerySpec, schema: &dyn Schema) -> Result<Self> {
        Self::compile_in(Dialect::Strict, spec, schema)
    }

    pub(crate) fn compile_in(
        dialect: Dialect,
        spec: &QuerySpec,
        schema: &dyn Schema,
    ) -> Result<Self> {
        let located = |error: QueryError| error.located_in(&spec.text);
        let syntax = syntax::parse(&spec.text, dialect).map_err(located)?;
        let (mut program, origins) = bind(&syntax, spec, schema).map_err(located)?;
        let access = access::analyze(&mut program, &origins, schema);
        Ok(Self { syntax, program, access, resume_filter: spec.resume_filter.clone() })
    }

    pub fn access(&self) -> &Access {
        &self.access
    }

    /// The keys of `ORDER BY`. An aggregate of all rows has none, whatever its text says.
    pub fn order(&self) -> &[OrderKey] {
        let grouping = self.program.stages.last().and_then(|last| last.grouping.as_ref());
        if grouping.is_some_and(|only| only.keys.is_empty()) { &[] } else { &self.program.order }
    }

    /// Refuses the orders that get a plan from the service, and fail only when they run.
    pub fn check_sortable(&self) -> Result<()> {
        let order = self.order();
        if order.iter().filter_map(|key| key.path.as_ref()).any(|path| !path.is_single_valued()) {
            return Err(QueryError::refused(
                "Order-by over correlated collections is not supported.",
            ));
        }
        Ok(())
    }

    /// The order in which the query will ask its source for documents.
    pub fn reading_order(&self) -> &[OrderKey] {
        let row_order = &self.access.row_order;
        match self.streams() {
            true => self.order(),
            false if row_order.follows_documents => &row_order.keys,
            false => &[],
        }
    }

    /// About how many matching documents a page of so many rows reads.
    pub fn documents_wanted(&self, rows_max: usize) -> usize {
        let limit = self.program.offset_limit.map(|(offset, limit)| offset + limit);
        let rows = [self.program.top, limit].into_iter().flatten().min();
        match rows.and_then(|rows| usize::try_from(rows).ok()) {
            _ if !self.streams() && self.reading_order().is_empty() => usize::MAX,
            rows => rows.map_or(rows_max, |rows| rows.min(rows_max)),
        }
    }

    /// Whether the service would leave a client to merge the pages of even one partition.
    pub fn needs_merging(&self) -> bool {
        self.syntax.distinct || !self.syntax.group_by.is_empty()
    }

    /// Whether the service would answer it by counting entries of an index.
    pub fn only_counts(&self) -> bool {
        self.access.only_counts
    }

    /// About how much memory its parameters and constants take.
    pub fn constant_bytes(&self) -> usize {
        self.program.reserved_bytes
    }

    /// Whether its outermost select has a `WHERE`.
    pub fn has_filter(&self) -> bool {
        self.syntax.filter.is_some()
    }

    /// The user-defined functions that the query calls, each once.
    pub fn udf_names(&self) -> &[Text] {
        &self.program.udfs
    }

    /// Whether it, or a computed property that it uses, has a call that may cost far more than
    /// reading its input: a regular expression, a long `LIKE`, or a spatial or full-text function.
    /// Compiling makes no such call.
    pub fn has_slow_calls(&self) -> bool {
        self.program.has_slow_calls
    }

    /// The paths at which it will ask its source for vectors.
    pub fn vector_paths(&self) -> impl Iterator<Item = &ItemPath> {
        self.program.vector_paths.iter()
    }

    /// The texts that it ranks by, or gathers the statistics of.
    pub fn scored_texts(&self) -> Vec<TextPath> {
        let ranked = self.program.ranking.iter().flat_map(|ranking| &ranking.scores);
        let ranked = ranked.filter_map(|score| match score {
            Score::Text { text, language, .. } => {
                Some(TextPath { path: text.stored_path()?, language: *language })
            }
            Score::Vector(_) => None,
        });
        let sorted = self.order().iter().filter_map(|key| Some(key.expr.as_text_score()?.0));
        let totalled = self.access.totals.iter().flatten().filter_map(Total::text).cloned();
        ranked.chain(sorted).chain(totalled).collect()
    }

    /// Whether its rows follow the order of its documents.
    pub(crate) fn streams(&self) -> bool {
        let [select] = &self.program.stages[..] else { return false };
        self.program.reads_documents
            && select.grouping.is_none()
            && (!select.distinct || !self.program.order.is_empty())
    }

    /// Whether the query is no more than a projection and a filter of single documents.
    pub(crate) fn is_plain(&self) -> bool {
        let program = &self.program;
        self.streams()
            && program.stages[0].loops.is_empty()
            && program.order.is_empty()
            && (program.top, program.offset_limit) == (None, None)
            && program.udfs.is_empty()
    }
}
