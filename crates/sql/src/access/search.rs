//! Reads full-text and spatial calls for what an index could do with them.

use cosmolite_model::Value;

use super::condition::{Finding, Reader, mirrored};
use crate::functions::{FULL_TEXT_CONTAINS, Group, WORD_COUNT};
use crate::index::{Predicate, Search};
use crate::origin::Origin;
use crate::path::ItemPath;
use crate::program::{Aggregate, AggregateKind, Builtin, Expr, Select};
use crate::search::spatial::Shape;
use crate::search::{Language, ShapePath, Term, TextPath};
use crate::syntax::{BinaryOp, Comparison};

/// An aggregate of all documents that a full-text index holds. Clients ask for these to rank by.
#[derive(Clone, Debug)]
pub(crate) enum Total {
    Documents,
    Words(TextPath),
    Hits(TextPath, Term),
}

impl Total {
    pub(crate) fn text(&self) -> Option<&TextPath> {
        match self {
            Self::Documents => None,
            Self::Words(text) | Self::Hits(text, _) => Some(text),
        }
    }
}

impl Reader<'_> {
    /// Finds the documents for which the condition is true, if it is a search.
    pub(super) fn search(&self, condition: &Expr) -> Option<Finding> {
        match condition {
            Expr::Call(function, arguments) => match function.0.group {
                Group::FullText => self.words(*function, arguments),
                _ if function.is("ST_WITHIN") || function.is("ST_INTERSECTS") => {
                    self.shapes(arguments, 0.0)
                }
                _ => None,
            },
            Expr::Binary(BinaryOp::Compare(comparison), pair) => match &**pair {
                [call, Expr::Constant(value)] => self.compared(call, *comparison, value),
                [Expr::Constant(value), call] => self.compared(call, mirrored(*comparison), value),
                _ => None,
            },
            Expr::Between(parts) => {
                self.compared(&parts[0], Comparison::LessOrEqual, parts[2].as_constant()?)
            }
            _ => None,
        }
    }

    fn compared(&self, call: &Expr, comparison: Comparison, value: &Value) -> Option<Finding> {
        let Expr::Call(function, arguments) = call else { return None };
        match comparison {
            Comparison::Equal if value.as_bool() == Some(true) => self.search(call),
            Comparison::Equal | Comparison::Less | Comparison::LessOrEqual
                if function.is("ST_DISTANCE") =>
            {
                self.shapes(arguments, value.as_f64()?)
            }
            _ => None,
        }
    }

    fn words(&self, function: Builtin, arguments: &[Expr]) -> Option<Finding> {
        let join = match function.0.name {
            FULL_TEXT_CONTAINS | "FullTextContainsAll" => Search::All,
            "FullTextContainsAny" => Search::Any,
            _ => return None,
        };
        let (text, terms) = self.text_and_terms(arguments)?;
        let (served, lookups) = (self.schema.has_text_index(&text.path), terms.len());
        let each = terms.into_iter().map(|term| Search::Words(text.clone(), term));
        Some(found(join(each.collect()), served, lookups))
    }

    fn text_and_terms(&self, arguments: &[Expr]) -> Option<(TextPath, Vec<Term>)> {
        let [language, text, terms @ ..] = arguments else { return None };
        let language = Language::tagged(language.as_constant()?.as_str()?)?;
        let terms = terms.iter().map(|term| Term::read(term.as_constant()?, language));
        Some((TextPath { path: self.stored(text)?, language }, terms.collect::<Option<_>>()?))
    }

    /// The documents whose shape may lie within `distance` of a constant one.
    fn shapes(&self, arguments: &[Expr], distance: f64) -> Option<Finding> {
        let ([planar, Expr::Constant(fixed), own] | [planar, own, Expr::Constant(fixed)]) =
            arguments
        else {
            return None;
        };
        let shapes =
            ShapePath { path: self.stored(own)?, planar: planar.as_constant()?.as_bool()? };
        let bounds = Shape::parse(fixed, shapes.space()).ok()?.bounds(distance);
        let served = self.schema.has_spatial_index(&shapes.path);
        Some(found(Search::Shapes(shapes, bounds), served, 1))
    }

    fn stored(&self, value: &Expr) -> Option<ItemPath> {
        match Origin::of(value, self.origins) {
            Origin::Stored(path) if !path.0.is_empty() => Some(path),
            _ => None,
        }
    }

    /// The select's aggregates, if it is of all documents and full-text indexes could give them all.
    pub(super) fn totals(&self, select: &Select) -> Option<Vec<Total>> {
        let is_of_all = select.loops.is_empty() && select.conditions.is_empty();
        let grouping = select.grouping.as_ref().filter(|it| is_of_all && it.keys.is_empty())?;
        let totals = grouping.aggregates.iter().map(|aggregate| self.total(aggregate));
        let totals: Vec<_> = totals.collect::<Option<_>>()?;
        totals.iter().any(|total| total.text().is_some()).then_some(totals)
    }

    fn total(&self, Aggregate { kind, argument, .. }: &Aggregate) -> Option<Total> {
        match (kind, argument) {
            (AggregateKind::Count, Expr::Constant(one)) if one.is_defined() => {
                Some(Total::Documents)
            }
            (AggregateKind::Sum, Expr::Call(function, arguments)) if function.is(WORD_COUNT) => {
                Some(Total::Words(self.text_and_terms(arguments)?.0))
            }
            (AggregateKind::CountIf, Expr::Call(function, arguments))
                if function.is(FULL_TEXT_CONTAINS) =>
            {
                let (text, mut terms) = self.text_and_terms(arguments)?;
                Some(Total::Hits(text, terms.pop()?))
            }
            _ => None,
        }
    }
}

fn found(search: Search, served: bool, lookups: usize) -> Finding {
    let (predicate, search) = (Predicate::EVERYTHING, Some(search));
    Finding { predicate, search, exact: false, served, lookups, paths: Vec::new() }
}
