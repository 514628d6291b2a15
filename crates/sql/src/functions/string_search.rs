//! Functions that look for one string in another. Matching with case allocates nothing.

use cosmolite_model::Value;

use super::Group::StringSearch;
use super::logic::{Quantifier, flag};
use super::strings::{count, lower, split_at_char, upper};
use super::{CallContext, Function, Outcome};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(
        StringSearch,
        "CONTAINS(text, part[, ignoreCase])",
        "Whether `part` occurs in it.",
        |args, _| Ok(test(args, |text, part| text.contains(part)).into()),
    ),
    Function::new(
        StringSearch,
        "STARTSWITH(text, prefix[, ignoreCase])",
        "Whether it starts so.",
        |args, _| Ok(test(args, |text, prefix| text.starts_with(prefix)).into()),
    ),
    Function::new(
        StringSearch,
        "ENDSWITH(text, suffix[, ignoreCase])",
        "Whether it ends so.",
        |args, _| Ok(test(args, |text, suffix| text.ends_with(suffix)).into()),
    ),
    Function::new(
        StringSearch,
        "StringEquals(text, other[, ignoreCase])",
        "Whether the two are equal.",
        |args, _| Ok(test(args, |text, other| text == other).into()),
    ),
    Function::new(
        StringSearch,
        "CONTAINS_ALL_CS(text, part, ...)",
        "Whether every part occurs.",
        |args, context| has_parts(args, context, Quantifier::All),
    )
    .also_named(&["ContainsAllCs"]),
    Function::new(
        StringSearch,
        "CONTAINS_ALL_CI(text, part, ...)",
        "Whether every part occurs, in any case.",
        |args, context| has_parts(&folded(args), context, Quantifier::All),
    )
    .also_named(&["ContainsAllCi"]),
    Function::new(
        StringSearch,
        "CONTAINS_ANY_CS(text, part, ...)",
        "Whether some part occurs.",
        |args, context| has_parts(args, context, Quantifier::Any),
    )
    .also_named(&["ContainsAnyCs"]),
    Function::new(
        StringSearch,
        "CONTAINS_ANY_CI(text, part, ...)",
        "Whether some part occurs, in any case.",
        |args, context| has_parts(&folded(args), context, Quantifier::Any),
    )
    .also_named(&["ContainsAnyCi"]),
    Function::new(
        StringSearch,
        "INDEX_OF(text, part[, start])",
        "The first position of `part` from `start` on, or -1.",
        |args, _| Ok(index_of(args).into()),
    ),
    Function::new(
        StringSearch,
        "LastIndexOf(text, part[, end])",
        "The last position of a `part` that ends by `end`, or -1.",
        |args, _| Ok(last_index_of(args).into()),
    ),
    Function::new(
        StringSearch,
        "SubstringBefore(text, part)",
        "What precedes the first `part`.",
        |args, _| Ok(side(args, |text, part| Some(text.split_once(part)?.0)).into()),
    ),
    Function::new(
        StringSearch,
        "SubstringAfter(text, part)",
        "What follows the first `part`.",
        |args, _| Ok(side(args, |text, part| Some(text.split_once(part)?.1)).into()),
    ),
    Function::new(
        StringSearch,
        "LastSubstringBefore(text, part)",
        "What precedes the last `part`.",
        |args, _| Ok(side(args, |text, part| Some(text.rsplit_once(part)?.0)).into()),
    ),
    Function::new(
        StringSearch,
        "LastSubstringAfter(text, part)",
        "What follows the last `part`.",
        |args, _| Ok(side(args, |text, part| Some(text.rsplit_once(part)?.1)).into()),
    ),
];

fn test(args: &[Value], holds: fn(&str, &str) -> bool) -> Option<bool> {
    let [Value::String(text), Value::String(other), ignore_case @ ..] = args else { return None };
    Some(if flag(ignore_case)? { holds(&fold(text), &fold(other)) } else { holds(text, other) })
}

/// Goes through upper case, so that both of Greek's small sigmas fold alike.
fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().map(upper).map(lower).collect()
}

fn folded(args: &[Value]) -> Vec<Value> {
    args.iter().map(|value| value.as_str().map(fold).into()).collect()
}

/// Whether the later arguments occur in the first.
fn has_parts(args: &[Value], context: &CallContext, quantifier: Quantifier) -> Outcome {
    let [Value::String(text), parts @ ..] = args else { return Ok(Value::Undefined) };
    quantifier.over(parts, context, |part| Some(text.contains(part.as_str()?)))
}

fn index_of(args: &[Value]) -> Option<i64> {
    let [Value::String(text), Value::String(part), start @ ..] = args else { return None };
    let (skipped, rest) = split_at_char(text, start.first().map_or(Some(0), count)?);
    Some(position(text, rest.find(part.as_str()).map(|offset| skipped.len() + offset)))
}

fn last_index_of(args: &[Value]) -> Option<i64> {
    let [Value::String(text), Value::String(part), end @ ..] = args else { return None };
    let searched = match end.first() {
        Some(end) => split_at_char(text, count(&end.as_i64()?.saturating_add(1).into())?).0,
        None => text,
    };
    let found = match searched.char_indices().next_back() {
        // The service finds nothing at the last character, and not after it.
        Some((last, _)) if part.is_empty() => Some(last),
        _ => searched.rfind(part.as_str()),
    };
    Some(position(text, found))
}

fn position(text: &str, byte_offset: Option<usize>) -> i64 {
    byte_offset.map_or(-1, |offset| text[..offset].chars().count() as i64)
}

/// Empty if the part does not occur.
fn side(args: &[Value], cut: for<'a> fn(&'a str, &str) -> Option<&'a str>) -> Option<&'_ str> {
    let [Value::String(text), Value::String(part)] = args else { return None };
    Some(cut(text, part).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use crate::functions::testing::check;

    #[test]
    fn searches() {
        check(
            r#"
            CONTAINS("abc", "") = true
            CONTAINS("abc", "B") = false
            CONTAINS("abc", "B", true) = true
            CONTAINS("abc", "b", 1) = undefined
            CONTAINS(123, "2") = undefined
            STARTSWITH("École", "éc", true) = true
            ENDSWITH("abc", "BC", false) = false
            StringEquals("ΟΔΟΣ", "οδος", true) = true
            CONTAINS_ALL_CS("red fox", "fox", "red") = true
            CONTAINS_ALL_CS("red fox", "fox", 1) = undefined
            CONTAINS_ALL_CS("red fox", 1, "FOX") = false
            CONTAINS_ALL_CI("red fox", "FOX", "Red") = true
            CONTAINS_ANY_CS("red fox", "hen", "FOX") = false
            CONTAINS_ANY_CI("red fox", undefined, "FOX") = true
            CONTAINS_ANY_CI("red fox", undefined, "hen") = undefined
            INDEX_OF("é😀ab", "a") = 2
            INDEX_OF("éaéa", "a", 2) = 3
            INDEX_OF("abc", "a", 9) = -1
            INDEX_OF("abc", "a", "0") = undefined
            LastIndexOf("é-xy-xy", "xy") = 5
            LastIndexOf("é-xy-xy", "xy", 5) = 2
            LastIndexOf("é-xy-xy", "xy", 6) = 5
            LastIndexOf("abc", "a", -1) = -1
            LastIndexOf("éaé", "") = 2
            LastIndexOf("", "") = 0
            SubstringBefore("a/b/c", "/") = "a"
            SubstringAfter("a/b/c", "/") = "b/c"
            LastSubstringBefore("a/b/c", "/") = "a/b"
            LastSubstringAfter("a/b/c", "/") = "c"
            SubstringAfter("abc", "/") = ""
            "#,
        );
    }
}
