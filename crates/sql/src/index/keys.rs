//! Sets of index keys, as intervals in the order of types.

use cosmolite_model::{Object, Value};

use crate::datum::Datum;
use crate::syntax::Comparison;

/// A place between keys: just before or just after one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cut {
    pub key: Value,
    pub after: bool,
}

impl Cut {
    fn before(key: impl Into<Value>) -> Self {
        Self { key: key.into(), after: false }
    }

    fn after(key: impl Into<Value>) -> Self {
        Self { key: key.into(), after: true }
    }
}

/// The keys between two cuts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interval {
    pub start: Cut,
    pub end: Cut,
}

impl Interval {
    /// The one key in it, if it was made from one.
    pub fn as_point(&self) -> Option<&Value> {
        (self.start.key == self.end.key).then_some(&self.start.key)
    }

    pub(crate) fn is_everything(&self) -> bool {
        self.start == Cut::before(Value::Undefined) && self.end == Cut::after(Object::default())
    }

    /// The keys of the same type as `value`. For arrays and objects that is one key, but it stands
    /// for many values, so the interval is not written as a point.
    fn of_type(value: &Value) -> Self {
        let (start, end) = match value {
            Value::Undefined | Value::Null => {
                (Cut::before(value.clone()), Cut::after(value.clone()))
            }
            Value::Bool(_) => (Cut::before(false), Cut::after(true)),
            Value::Number(_) => (Cut::after(true), Cut::before("")),
            Value::String(_) => (Cut::before(""), Cut::before(Vec::new())),
            Value::Array(_) => (Cut::before(Vec::new()), Cut::before(Object::default())),
            Value::Object(_) => (Cut::after(Vec::new()), Cut::after(Object::default())),
        };
        Self { start, end }
    }
}

/// Intervals in ascending order, none empty and no two touching.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeySet(Vec<Interval>);

impl KeySet {
    pub fn all() -> Self {
        Self::between(Cut::before(Value::Undefined), Cut::after(Object::default()))
    }

    pub fn intervals(&self) -> &[Interval] {
        &self.0
    }

    fn between(start: Cut, end: Cut) -> Self {
        Self::from_iter([Interval { start, end }])
    }

    pub(crate) fn defined() -> Self {
        Self::between(Cut::after(Value::Undefined), Cut::after(Object::default()))
    }

    pub(crate) fn points(values: impl IntoIterator<Item = Value>) -> Self {
        let keys = values.into_iter().map(|value| Datum::Value(value).into_key());
        keys.map(|key| Interval { start: Cut::before(key.clone()), end: Cut::after(key) }).collect()
    }

    pub(crate) fn of_type(example: impl Into<Value>) -> Self {
        Self(vec![Interval::of_type(&example.into())])
    }

    /// The keys `key` for which `key <comparison> scalar` is true.
    pub(crate) fn compared(comparison: Comparison, scalar: &Value) -> Self {
        let Interval { start, end } = Interval::of_type(scalar);
        let scalar = scalar.clone();
        match comparison {
            Comparison::Equal => Self::points([scalar]),
            Comparison::NotEqual => Self::defined().without(&Self::points([scalar])),
            Comparison::Less => Self::between(start, Cut::before(scalar)),
            Comparison::LessOrEqual => Self::between(start, Cut::after(scalar)),
            Comparison::Greater => Self::between(Cut::after(scalar), end),
            Comparison::GreaterOrEqual => Self::between(Cut::before(scalar), end),
        }
    }

    /// The strings that start with `prefix`.
    pub(crate) fn prefixed(prefix: &str) -> Self {
        let mut next = prefix.trim_end_matches(char::MAX).to_owned();
        let end = match next.pop().and_then(|last| (last..=char::MAX).nth(1)) {
            Some(following) => Cut::before(format!("{next}{following}")),
            None => Cut::before(Vec::new()),
        };
        Self::between(Cut::before(prefix), end)
    }

    pub(crate) fn without(&self, other: &Self) -> Self {
        let starts = other.0.iter().map(|interval| interval.end.clone());
        let ends = other.0.iter().map(|interval| interval.start.clone());
        let gaps = ([Cut::before(Value::Undefined)].into_iter().chain(starts))
            .zip(ends.chain([Cut::after(Object::default())]));
        self.intersection(&gaps.map(|(start, end)| Interval { start, end }).collect())
    }

    pub(crate) fn intersection(&self, other: &Self) -> Self {
        let overlaps = self.0.iter().flat_map(|own| {
            let first = other.0.partition_point(|theirs| theirs.end <= own.start);
            other.0[first..].iter().take_while(|theirs| theirs.start < own.end).map(|theirs| {
                let start = (&own.start).max(&theirs.start).clone();
                Interval { start, end: (&own.end).min(&theirs.end).clone() }
            })
        });
        Self(overlaps.collect())
    }

    /// Intersects all of them by halves, so that many cost no more than a sort.
    pub(crate) fn common(sets: &[Self]) -> Self {
        match sets {
            [] => Self::all(),
            [only] => only.clone(),
            _ => {
                let (left, right) = sets.split_at(sets.len() / 2);
                Self::common(left).intersection(&Self::common(right))
            }
        }
    }

    pub(crate) fn union(sets: Vec<Self>) -> Self {
        sets.into_iter().flat_map(|set| set.0).collect()
    }
}

impl FromIterator<Interval> for KeySet {
    fn from_iter<I: IntoIterator<Item = Interval>>(intervals: I) -> Self {
        let mut intervals: Vec<_> = intervals.into_iter().filter(|it| it.start < it.end).collect();
        intervals.sort_unstable();
        intervals.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            if touches && later.end > earlier.end {
                earlier.end = later.end.clone();
            }
            touches
        });
        Self(intervals)
    }
}
