//! A query ready to run: names are slots, parameters and constants are values.

use std::collections::BTreeSet;

use cosmolite_model::{Text, Value};

use crate::functions::{self, Function, TEXT_SCORE};
use crate::like::LikePattern;
use crate::mask::Mask;
use crate::path::{ItemPath, Step};
use crate::search::text::Statistics;
use crate::search::{Language, Metric, Term, TextPath, Vector};
use crate::syntax::{BinaryOp, Connective, SubqueryKind, UnaryOp};

/// The place of a variable during evaluation.
pub(crate) type Slot = usize;

/// Holds the row that a stage is reading: in the first stage, the document.
pub(crate) const INPUT: Slot = 0;

#[derive(Clone, Debug)]
pub(crate) struct Program {
    /// The first reads documents, and each of the others the rows of the one before. There are
    /// several only where a `FROM` subquery groups or removes duplicates across documents.
    pub stages: Vec<Select>,
    /// A query with no `FROM` runs once, on nothing.
    pub reads_documents: bool,
    pub order: Vec<OrderKey>,
    /// With `ORDER BY RANK`, what [`Expr::Rank`] stands for.
    pub ranking: Option<Ranking>,
    pub top: Option<u64>,
    pub offset_limit: Option<(u64, u64)>,
    pub slot_count: usize,
    /// The distinct user-defined functions that it calls.
    pub udfs: Vec<Text>,
    /// The paths of its [`Distance`]s.
    pub vector_paths: BTreeSet<ItemPath>,
    /// About how much memory its constants take.
    pub reserved_bytes: usize,
    /// Some call may cost far more than reading its arguments.
    pub has_slow_calls: bool,
}

/// One score, or several whose rankings are fused.
#[derive(Clone, Debug)]
pub(crate) struct Ranking {
    pub scores: Vec<Score>,
    /// One for each score.
    pub weights: Option<Vec<f64>>,
}

/// Greater is better.
#[derive(Clone, Debug)]
pub(crate) enum Score {
    Vector(Expr),
    Text { text: Expr, terms: Vec<Text>, language: Language },
}

/// From the vector at a path of the document, which a source may have parsed already.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Distance {
    pub path: ItemPath,
    pub target: Vector,
    pub metric: Metric,
    /// Greater is to mean nearer, whatever the metric.
    pub as_score: bool,
}

impl Distance {
    pub(crate) fn to(&self, vector: &Vector) -> Option<f64> {
        self.metric.distance(vector, &self.target).map(|distance| self.result(distance))
    }

    pub(crate) fn result(&self, distance: f64) -> f64 {
        if self.as_score { self.metric.score_at(distance) } else { distance }
    }
}

/// One key of an `ORDER BY`. It depends on the document alone, not on a join.
#[derive(Clone, Debug)]
pub struct OrderKey {
    pub(crate) expr: Expr,
    /// `None` for a score, which no index holds.
    pub path: Option<ItemPath>,
    /// The path starts at a computed property, so it is not found in the stored text.
    pub computed: bool,
    pub descending: bool,
}

impl OrderKey {
    pub(crate) fn of_score(expr: Expr, descending: bool) -> Self {
        Self { expr, path: None, computed: false, descending }
    }

    /// The path, if the key is found there in the stored text.
    pub fn stored_path(&self) -> Option<&ItemPath> {
        self.path.as_ref().filter(|_| !self.computed)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Select {
    /// Nested loops, outermost first. With none, there is one combination.
    pub loops: Vec<Loop>,
    /// All must be true.
    pub conditions: Vec<Expr>,
    /// In the select that filters documents: how many of the first conditions an index serves.
    /// The service loads, and charges for, the documents that pass those.
    pub indexed_conditions: Option<usize>,
    pub grouping: Option<Grouping>,
    pub projection: Expr,
    pub distinct: bool,
}

impl Select {
    /// Whether a row depends on other rows.
    pub(crate) fn combines_rows(&self) -> bool {
        self.distinct || self.grouping.is_some()
    }

    pub(crate) fn has_one_row_at_most(&self) -> bool {
        let is_single = |each: &Loop| match &each.input {
            _ if each.iterates => false,
            Input::Value(_) | Input::Previous => true,
            Input::Rows(select) => select.has_one_row_at_most(),
        };
        self.grouping.as_ref().is_some_and(|grouping| grouping.keys.is_empty())
            || self.loops.iter().all(is_single)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loop {
    pub slot: Slot,
    pub input: Input,
    /// The slot takes the elements of the input, not the input itself.
    pub iterates: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Input {
    Value(Expr),
    Rows(Box<Select>),
    /// The row that the stage before this one made.
    Previous,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Grouping {
    /// With none, all rows are one group, which exists even if it is empty.
    pub keys: Vec<Expr>,
    pub aggregates: Vec<Aggregate>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Aggregate {
    pub kind: AggregateKind,
    pub argument: Expr,
    /// Where the projection finds the result.
    pub slot: Slot,
}

/// The variants have the names that query plans use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) enum AggregateKind {
    Average,
    Count,
    CountIf,
    MakeList,
    MakeSet,
    Max,
    Min,
    Sum,
}

impl AggregateKind {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let kinds = [
            ("AVG", Self::Average),
            ("COUNT", Self::Count),
            ("COUNTIF", Self::CountIf),
            ("MAKELIST", Self::MakeList),
            ("MAKESET", Self::MakeSet),
            ("MAX", Self::Max),
            ("MIN", Self::Min),
            ("SUM", Self::Sum),
        ];
        kinds.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, kind)| kind)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Constant(Value),
    Path(Slot, Vec<Step>),
    /// A step into anything but a path.
    Access(Box<Expr>, Step),
    /// A computed property of the document, with its definition.
    Computed(Text, Box<Expr>),
    Array(Vec<Expr>),
    Object(Vec<(Text, Expr)>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// Operators that apply from the left.
    Run(Box<Expr>, Vec<(BinaryOp, Expr)>),
    Chain(Connective, Vec<Expr>),
    /// The condition, the value if it is true, and the value otherwise.
    Conditional(Box<[Expr; 3]>),
    /// The operand, the low bound and the high bound.
    Between(Box<[Expr; 3]>),
    In(Box<Expr>, Vec<Expr>),
    /// `IN` over constants, which are defined, sorted and distinct.
    InSet(Box<Expr>, Vec<Value>),
    Like(Box<Expr>, Pattern),
    Call(Builtin, Vec<Expr>),
    Distance(Box<Distance>),
    /// The document's one or fused score, negated: the best come first, and ties in order of creation.
    Rank,
    Udf(Text, Vec<Expr>),
    Subquery(SubqueryKind, Box<Select>),
    Masked(Box<(Expr, Mask)>),
}

impl Expr {
    pub(crate) const UNDEFINED: Self = Self::Constant(Value::Undefined);

    /// What [`Self::Rank`] is for a document that lacks the one score.
    pub(crate) const LAST_RANK: f64 = f64::MAX;

    pub(crate) fn slot(slot: Slot) -> Self {
        Self::Path(slot, Vec::new())
    }

    pub(crate) fn as_constant(&self) -> Option<&Value> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }

    /// The path, if it is one of the row that the first stage reads.
    pub(crate) fn stored_path(&self) -> Option<ItemPath> {
        if let Self::Path(INPUT, steps) = self { Some(ItemPath(steps.clone())) } else { None }
    }

    pub(crate) fn text_score(
        language: Language,
        text: Self,
        terms: Value,
        Statistics { documents, words, hits }: &Statistics,
    ) -> Self {
        let hits = Vec::from_iter(hits.iter().copied().map(Value::from)).into();
        let rest = [terms, (*documents).into(), (*words).into(), hits].map(Self::Constant);
        let arguments = [Self::Constant(language.tag().into()), text].into_iter().chain(rest);
        let function = functions::lookup(TEXT_SCORE).expect("the table has it");
        Self::Call(Builtin(function), arguments.collect())
    }

    /// The parts of a `_FullTextScore` of a stored path, if all its other arguments are constants.
    pub(crate) fn as_text_score(&self) -> Option<(TextPath, Vec<Term>, Statistics)> {
        let Self::Call(function, arguments) = self else { return None };
        let [language, text, terms, documents, words, hits] = &arguments[..] else { return None };
        let path = text.stored_path().filter(|_| function.is(TEXT_SCORE))?;
        let language = Language::tagged(language.as_constant()?.as_str()?)?;
        let terms = terms.as_constant()?.as_array()?.iter().map(|term| Term::read(term, language));
        let numbers = [documents.as_constant()?, words.as_constant()?, hits.as_constant()?];
        Some((
            TextPath { path, language },
            terms.collect::<Option<_>>()?,
            Statistics::read(numbers)?,
        ))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pattern {
    Fixed(LikePattern),
    /// The text of the pattern, and its escape character.
    PerRow(Box<Expr>, Option<char>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Builtin(pub &'static Function);

impl Builtin {
    pub(crate) fn is(self, name: &str) -> bool {
        self.0.name.eq_ignore_ascii_case(name)
    }
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Self) -> bool {
        self.0.name == other.0.name
    }
}
