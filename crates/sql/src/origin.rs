//! Traces a value back to the place in the document that it came from. Indexes and `ORDER BY` can
//! use only values that have such a place.

use std::rc::Rc;

use cosmolite_model::Text;

use crate::path::{ItemPath, Step};
use crate::program::Expr;

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Stored(ItemPath),
    /// A path whose first step is a computed property.
    Computed(ItemPath),
    /// An object that a subquery built, whose members may each have a place.
    Object(Rc<[(Text, Origin)]>),
    Unknown,
}

impl Origin {
    /// `slots` holds the origin of each slot.
    pub(crate) fn of(expr: &Expr, slots: &[Self]) -> Self {
        match expr {
            Expr::Path(slot, steps) => steps.iter().fold(slots[*slot].clone(), Self::then),
            Expr::Access(base, step) => Self::of(base, slots).then(step),
            Expr::Computed(name, _) => Self::Computed(ItemPath(vec![Step::Member(name.clone())])),
            Expr::Object(members) => {
                let member = |(name, value): &(Text, Expr)| (name.clone(), Self::of(value, slots));
                Self::Object(members.iter().map(member).collect())
            }
            _ => Self::Unknown,
        }
    }

    pub(crate) fn then(self, step: &Step) -> Self {
        match (self, step) {
            (Self::Stored(path), _) => Self::Stored(path.then(step.clone())),
            (Self::Computed(path), _) => Self::Computed(path.then(step.clone())),
            (Self::Object(members), Step::Member(wanted)) => {
                let found = members.iter().find(|(name, _)| name == wanted);
                found.map_or(Self::Unknown, |(_, origin)| origin.clone())
            }
            _ => Self::Unknown,
        }
    }

    pub(crate) fn is_document(&self) -> bool {
        matches!(self, Self::Stored(path) if path.0.is_empty())
    }
}
