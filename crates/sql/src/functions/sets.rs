//! Arrays as sets. A result has no repeats, and keeps the order of first occurrence.

use std::collections::BTreeSet;

use cosmolite_model::Value;

use super::Group::Set;
use super::{Function, Outcome, size};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(Set, "SetDifference(a, b)", "The elements of `a` that `b` lacks.", |args, _| {
        binary(args, |a, b| {
            let excluded = set(b);
            Ok(distinct(a.iter().filter(|element| !excluded.contains(element))))
        })
    }),
    Function::new(Set, "SetEqual(a, b)", "Whether they have the same elements.", |args, _| {
        binary(args, |a, b| Ok((set(a) == set(b)).into()))
    }),
    Function::new(Set, "SetIntersect(a, b)", "The elements that both have.", |args, _| {
        binary(args, |a, b| {
            let (in_a, in_b) = (set(a), set(b));
            // This order fits what a live account answers.
            let follows_b = in_b.len() < in_a.len() && in_b.is_subset(&in_a);
            Ok(match follows_b {
                true => distinct(b.iter()),
                false => distinct(a.iter().filter(|element| in_b.contains(element))),
            })
        })
    }),
    Function::new(Set, "SetUnion(a, b)", "The elements of either.", |args, _| {
        binary(args, |a, b| {
            let union = distinct(a.iter().chain(b));
            size::check_values([&union]).map(|()| union)
        })
    }),
];

fn binary(args: &[Value], apply: fn(&[Value], &[Value]) -> Outcome) -> Outcome {
    let [Value::Array(left), Value::Array(right)] = args else { return Ok(Value::Undefined) };
    apply(left, right)
}

fn set(elements: &[Value]) -> BTreeSet<&Value> {
    elements.iter().collect()
}

fn distinct<'a>(elements: impl Iterator<Item = &'a Value>) -> Value {
    let mut seen = BTreeSet::new();
    elements.filter(|element| seen.insert(*element)).cloned().collect::<Vec<_>>().into()
}

#[cfg(test)]
mod tests {
    use crate::functions::testing::check;

    #[test]
    fn sets() {
        check(
            r#"
            SetUnion([3, 1, 3], [2, 1.0]) = [3, 1, 2]
            SetUnion([{"a": 1, "b": 2}], [{"b": 2, "a": 1}]) = [{"a": 1, "b": 2}]
            SetUnion([1], null) = undefined
            SetIntersect([1, 2, 3], [3, 3, 9, 1]) = [1, 3]
            SetIntersect([1, 2, 3], [3, 1]) = [3, 1]
            SetIntersect([1, 2, 3, 4], [3, 9, 1]) = [1, 3]
            SetIntersect([1, 2, 2], [2, 1]) = [1, 2]
            SetDifference([4, 4, 5, 6], [5]) = [4, 6]
            SetEqual([1, 1, "a"], ["a", 1]) = true
            SetEqual([1], ["1"]) = false
            "#,
        );
    }
}
