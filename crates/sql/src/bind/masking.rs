//! Masks what a program returns. Filters, orders and groups still see the stored values.

use super::Origin;
use crate::functions::Group;
use crate::mask::Mask;
use crate::program::{Expr, Input, Pattern, Program, Select};

pub(super) struct Masking<'a> {
    pub mask: &'a Mask,
    pub origins: &'a [Origin],
}

impl Masking<'_> {
    pub(super) fn program(&self, program: &mut Program) {
        let (is_ordered, Some((last, earlier))) =
            (!program.order.is_empty(), program.stages.split_last_mut())
        else {
            return;
        };
        earlier.iter_mut().for_each(|stage| self.select(stage));
        self.sources(last);
        // A client merges key ranges by these members of a rewritten query, and then drops them.
        let is_grouped = last.grouping.is_some();
        let is_for_merging = |name: &str| {
            is_ordered && name == "orderByItems" || is_grouped && name == "groupByItems"
        };
        match &mut last.projection {
            Expr::Object(members) => {
                let shown = members.iter_mut().filter(|(name, _)| !is_for_merging(name));
                shown.for_each(|(_, value)| self.value(value));
            }
            whole => self.value(whole),
        }
    }

    fn select(&self, select: &mut Select) {
        self.sources(select);
        self.value(&mut select.projection);
    }

    /// Masks all that a select's projection could read without knowing where it came from.
    fn sources(&self, select: &mut Select) {
        for each in &mut select.loops {
            match &mut each.input {
                Input::Value(value) => self.untraceable_parts(value),
                Input::Rows(inner) => {
                    self.sources(inner);
                    self.untraceable_parts(&mut inner.projection);
                }
                Input::Previous => {}
            }
        }
        let aggregates = select.grouping.iter_mut().flat_map(|it| &mut it.aggregates);
        aggregates.for_each(|aggregate| self.value(&mut aggregate.argument));
    }

    fn untraceable_parts(&self, expr: &mut Expr) {
        match expr {
            Expr::Object(members) => {
                members.iter_mut().for_each(|(_, value)| self.untraceable_parts(value));
            }
            Expr::Path(..) => {}
            Expr::Access(base, _) => self.untraceable_parts(base),
            _ => self.value(expr),
        }
    }

    fn value(&self, expr: &mut Expr) {
        let all = |list: &mut [Expr]| list.iter_mut().for_each(|each| self.value(each));
        match expr {
            Expr::Path(..) => {
                let mask = self.mask_of(&Origin::of(expr, self.origins));
                if !mask.hides_nothing() {
                    let path = std::mem::replace(expr, Expr::UNDEFINED);
                    *expr = Expr::Masked(Box::new((path, mask)));
                }
            }
            // A client ranks by these, and they give no part of a value.
            Expr::Call(function, _)
                if matches!(function.0.group, Group::FullText | Group::Vector) => {}
            Expr::Constant(_) | Expr::Distance(_) | Expr::Rank | Expr::Masked(_) => {}
            Expr::Access(only, _)
            | Expr::Computed(_, only)
            | Expr::Unary(_, only)
            | Expr::InSet(only, _)
            | Expr::Like(only, Pattern::Fixed(_)) => self.value(only),
            Expr::Like(operand, Pattern::PerRow(pattern, _)) => {
                self.value(operand);
                self.value(pattern);
            }
            Expr::Array(list) | Expr::Chain(_, list) | Expr::Call(_, list) | Expr::Udf(_, list) => {
                all(list);
            }
            Expr::Binary(_, pair) => all(&mut **pair),
            Expr::Conditional(three) | Expr::Between(three) => all(&mut **three),
            Expr::Object(members) => members.iter_mut().for_each(|(_, value)| self.value(value)),
            Expr::Run(first, rest) => {
                self.value(first);
                rest.iter_mut().for_each(|(_, next)| self.value(next));
            }
            Expr::In(operand, list) => {
                self.value(operand);
                all(list);
            }
            Expr::Subquery(_, select) => self.select(select),
        }
    }

    fn mask_of(&self, origin: &Origin) -> Mask {
        match origin {
            Origin::Stored(path) => self.mask.at(path),
            Origin::Object(members) => {
                Mask::of_members(members.iter().map(|(name, it)| (name.clone(), self.mask_of(it))))
            }
            // Such a value was masked where it was made.
            Origin::Computed(_) | Origin::Unknown => Mask::default(),
        }
    }
}
