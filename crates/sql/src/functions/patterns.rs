//! Regular expressions. An invalid pattern or flag gives undefined.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use cosmolite_model::{Text, Value};

use super::Group::Pattern as Patterns;
use super::regex::{Pattern, size_class};
use super::regex_syntax::{FinalNewline, translate};
use super::{CallContext, Function, Outcome, size};

const CACHED_PATTERNS_MAX: usize = 32;
const CACHED_BYTES_MAX: usize = 24 << 20;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(
        Patterns,
        "RegexMatch(text, pattern[, flags])",
        "Whether the pattern matches anywhere.",
        |args, context| {
            let search = |pattern: &Pattern, text: &str| Ok(pattern.is_match(text)?.into());
            with_pattern(args, context, FinalNewline::Consumed, search)
        },
    ),
    Function::new(
        Patterns,
        "RegexExtract(text, pattern[, flags, group])",
        "The first match, or that group of it.",
        |args, context| extract(args, context, 1, |found| found.into_iter().next().into()),
    ),
    Function::new(
        Patterns,
        "RegexExtractAll(text, pattern[, flags, group])",
        "An array of every match, or of that group of each.",
        |args, context| extract(args, context, usize::MAX, Value::from),
    ),
];

/// Compiled patterns, with `None` for an invalid one.
#[derive(Debug, Default)]
pub(super) struct PatternCache(RefCell<HashMap<PatternKey, Option<Pattern>>>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct PatternKey {
    source: Text,
    flags: Text,
    size_class: usize,
    newline: FinalNewline,
}

fn with_pattern(
    args: &[Value],
    context: &CallContext,
    newline: FinalNewline,
    search: impl FnOnce(&Pattern, &str) -> Outcome,
) -> Outcome {
    let (text, source, flags) = match args {
        [Value::String(text), Value::String(source)] => (text, source, Text::default()),
        [Value::String(text), Value::String(source), Value::String(flags), ..] => {
            (text, source, flags.clone())
        }
        _ => return Ok(Value::Undefined),
    };
    context.check_deadline()?;
    let newline = if text.ends_with('\n') { newline } else { FinalNewline::Absent };
    let key = PatternKey { source: source.clone(), flags, size_class: size_class(text), newline };
    let mut cache = context.patterns.0.borrow_mut();
    if !cache.contains_key(&key) {
        // Patterns may come from the rows, so there is no telling how many there are.
        if cache.values().flatten().map(Pattern::size_bytes).sum::<usize>() > CACHED_BYTES_MAX
            || cache.len() == CACHED_PATTERNS_MAX
        {
            cache.clear();
        }
        Pattern::check_length(source)?;
        let pattern = Pattern::compile(&translate(source, newline), &key.flags, key.size_class)?;
        cache.insert(key.clone(), pattern);
    }
    cache[&key].as_ref().map_or(Ok(Value::Undefined), |pattern| search(pattern, text))
}

fn extract(
    args: &[Value],
    context: &CallContext,
    limit: usize,
    finish: fn(Vec<Value>) -> Value,
) -> Outcome {
    let group = args.get(3).map_or(Some(0), |group| usize::try_from(group.as_i64()?).ok());
    let Some(group) = group else { return Ok(Value::Undefined) };
    with_pattern(args, context, FinalNewline::Left, |pattern, text| {
        let mut spans = Vec::new();
        // The search for each match may read the rest of the text.
        for span in pattern.find(text, group)?.take(limit) {
            context.check_deadline()?;
            spans.extend(span?);
        }
        // Groups inside a look-ahead overlap, so together they can be longer than the text.
        size::check_bytes(spans.iter().map(Range::len).sum())?;
        Ok(finish(spans.into_iter().map(|span| text[span].into()).collect()))
    })
}

#[cfg(test)]
mod tests {
    use crate::functions::testing::{call, check};

    #[test]
    fn patterns() {
        check(
            r#"
            RegexMatch("order 66", "\\d+$") = true
            RegexMatch("Order", "^o") = false
            RegexMatch("oak\n", "oak$") = true
            RegexMatch("oak\n\n", "oak$") = false
            RegexMatch("oak\nash\n", "oak$") = false
            RegexMatch("oak\nash\n", "(?m)oak$") = true
            RegexMatch("oak\n", "oak[]$]|oak\\$") = false
            RegexExtract("ash oak\n", "\\w+$") = "oak"
            RegexMatch("٧", "\\d|[x\\d]") = false
            RegexMatch("٧", "^[\\D]$") = true
            RegexMatch("\\d", "^\\\\d$") = true
            RegexMatch("Order", "^o", "i") = true
            RegexMatch("a\nb", "^b", "m") = true
            RegexMatch("a\nb", "a.b") = false
            RegexMatch("a\nb", "a . b", "sx") = true
            RegexMatch("draft-1", "^(?!draft)") = false
            RegexMatch("pass1", "^(?=.*\\d)\\w{1,64}$") = true
            RegexMatch("xAa", "(a)\\1", "i") = true
            RegexMatch("a", "(") = undefined
            RegexMatch("a", "a", "g") = undefined
            RegexMatch(1, "1") = undefined
            RegexExtract("a12b345", "\\d+") = "12"
            RegexExtract("k=v", "(\\w)=(\\w)", "", 2) = "v"
            RegexExtract("abc", "\\d") = undefined
            RegexExtractAll("a12b345", "\\d+") = ["12", "345"]
            RegexExtractAll("$1 2 $3", "(?<=\\$)\\d") = ["1", "3"]
            RegexExtractAll("abc", "\\d") = []
            "#,
        );
    }

    #[test]
    fn costly_patterns_are_refused() {
        for (length, pattern) in [
            (60, r"^(a|aa)+\1(?!a)b"),
            (40_000, "(?=b)"),
            (1, "(a{999}){9999}"),
            (1_000_000, "[ab]*a[ab]{5000}c"),
            (30_000, "(?=.*$)(?:(?=.*$)a){3000}b"),
            (1, "(?:(?:(?:a?(?=a)){9999}){9999}){9999}"),
            (1, &r"(?=a)\w{100}".repeat(500)),
            (1, &"(a)".repeat(101)),
            (1, &"a".repeat(10_000)),
        ] {
            let error =
                call("RegexMatch", &["a".repeat(length).into(), pattern.into()]).unwrap_err();
            assert!(error.to_string().contains("too costly"), "{pattern}");
        }
    }
}
