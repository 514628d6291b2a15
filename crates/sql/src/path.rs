//! Paths into an item, and the keys that indexes and `ORDER BY` find there.

use std::fmt;

use cosmolite_model::json::JsonView;
use cosmolite_model::{Text, Value};

use crate::datum::Datum;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Member(Text),
    Index(usize),
    /// Every element of an array.
    Each,
}

impl Step {
    /// What `[index]` means, if anything. A fraction is dropped.
    pub(crate) fn from_index(index: &Value) -> Option<Self> {
        match index {
            Value::String(name) => Some(Self::Member(name.clone())),
            other => other.as_f64().filter(|at| *at >= 0.0).map(|at| Self::Index(at as usize)),
        }
    }

    pub(crate) fn in_text<'a>(&self, parent: JsonView<'a>) -> Option<JsonView<'a>> {
        match self {
            Self::Member(name) => parent.get(name),
            Self::Index(index) => parent.elements().nth(*index),
            Self::Each => None,
        }
    }

    pub(crate) fn in_value<'a>(&self, parent: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Member(name) => parent.get(name),
            Self::Index(index) => parent.as_array()?.get(*index),
            Self::Each => None,
        }
    }
}

impl Datum<'_> {
    pub(crate) fn follow(&self, steps: &[Step]) -> Self {
        match self {
            Self::Text(root) => steps.iter().try_fold(*root, |at, step| step.in_text(at)).into(),
            Self::Value(root) => {
                let found = steps.iter().try_fold(root, |at, step| step.in_value(at));
                Self::Value(found.cloned().unwrap_or_default())
            }
        }
    }
}

/// The way from the root of an item to a value, or through arrays to many.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ItemPath(pub Vec<Step>);

impl ItemPath {
    pub fn of_members(names: &[Text]) -> Self {
        Self(names.iter().cloned().map(Step::Member).collect())
    }

    pub fn is_of_members(&self, names: &[Text]) -> bool {
        let is_named =
            |(step, name): (&Step, &Text)| matches!(step, Step::Member(it) if it == name);
        self.0.len() == names.len() && self.0.iter().zip(names).all(is_named)
    }

    pub fn is_single_valued(&self) -> bool {
        !self.0.contains(&Step::Each)
    }

    /// The value that `item` has at a single-valued path.
    pub fn find<'a>(&self, item: JsonView<'a>) -> Option<JsonView<'a>> {
        self.0.iter().try_fold(item, |at, step| step.in_text(at))
    }

    pub(crate) fn then(mut self, step: Step) -> Self {
        self.0.push(step);
        self
    }

    /// Visits the keys that `item` has here. A missing value has the key `Undefined`. All arrays
    /// have the key `[]` and all objects `{}`, since the service gives them no useful order.
    pub fn for_each_key(&self, item: JsonView<'_>, visit: &mut impl FnMut(Value)) {
        self.for_each_value(item, &mut |value| visit(Datum::from(value).into_key()));
    }

    pub(crate) fn for_each_value<'a>(
        &self,
        item: JsonView<'a>,
        visit: &mut impl FnMut(Option<JsonView<'a>>),
    ) {
        visit_values(&self.0, Some(item), visit);
    }

    /// Whether two versions of an item surely have the same values here.
    pub fn is_unchanged(&self, old: JsonView<'_>, new: JsonView<'_>) -> bool {
        let steps = || self.0.iter().take_while(|step| **step != Step::Each);
        let find = |item| steps().try_fold(item, |at, step| step.in_text(at));
        find(old) == find(new)
    }
}

fn visit_values<'a>(
    steps: &[Step],
    mut at: Option<JsonView<'a>>,
    visit: &mut impl FnMut(Option<JsonView<'a>>),
) {
    for (index, step) in steps.iter().enumerate() {
        if *step == Step::Each {
            let elements = at.into_iter().flat_map(JsonView::elements);
            return elements.for_each(|each| visit_values(&steps[index + 1..], Some(each), visit));
        }
        at = at.and_then(|parent| step.in_text(parent));
    }
    visit(at);
}

fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// As in an indexing policy, without the ending: `/tags/[]/"full name"`.
impl fmt::Display for ItemPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|step| match step {
            Step::Member(name) if is_plain(name) => write!(f, "/{name}"),
            Step::Member(name) => write!(f, "/{}", Value::String(name.clone())),
            Step::Index(_) | Step::Each => f.write_str("/[]"),
        })
    }
}
