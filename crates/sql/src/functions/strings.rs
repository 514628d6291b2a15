//! Functions that cut, join and rewrite strings. Positions and lengths count code points.

use cosmolite_model::Value;

use super::Group::String as Strings;
use super::{Function, Outcome, size};

/// The service's limit on the result of `REPLICATE`.
const REPLICATE_CHARS_MAX: usize = 10_000;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(Strings, "CONCAT(text, text, ...)", "Joins the strings.", |args, _| {
        join(args, "")
    }),
    Function::new(Strings, "LEFT(text, count)", "The first `count` characters.", |args, _| {
        Ok(left(args).into())
    }),
    Function::new(Strings, "LENGTH(text)", "The number of characters.", |args, _| {
        Ok(only_string(args).map(|text| text.chars().count() as i64).into())
    }),
    Function::new(Strings, "LOWER(text)", "In lower case.", |args, _| {
        Ok(only_string(args).map(|text| map_case(text, str::to_ascii_lowercase, lower)).into())
    }),
    Function::new(
        Strings,
        "LTRIM(text[, characters])",
        "Drops white space, or those characters, from the start.",
        |args, _| Ok(trim(args, |text, drop| text.trim_start_matches(drop)).into()),
    ),
    Function::new(
        Strings,
        "REPLACE(text, old, new)",
        "Replaces every `old`, which must not be empty.",
        |args, _| replace(args),
    ),
    Function::new(
        Strings,
        "REPLICATE(text, count)",
        "Repeats it; undefined past 10,000 characters.",
        |args, _| Ok(replicate(args).into()),
    ),
    Function::new(Strings, "REVERSE(text)", "The characters in reverse order.", |args, _| {
        Ok(only_string(args).map(|text| text.chars().rev().collect::<String>()).into())
    }),
    Function::new(Strings, "RIGHT(text, count)", "The last `count` characters.", |args, _| {
        Ok(right(args).into())
    }),
    Function::new(
        Strings,
        "RTRIM(text[, characters])",
        "Drops white space, or those characters, from the end.",
        |args, _| Ok(trim(args, |text, drop| text.trim_end_matches(drop)).into()),
    ),
    Function::new(
        Strings,
        "StringJoin(strings, separator)",
        "Joins an array of strings.",
        |args, _| match args {
            [Value::Array(parts), Value::String(separator)] => join(parts, separator),
            _ => Ok(Value::Undefined),
        },
    ),
    Function::new(
        Strings,
        "StringSplit(text, separator)",
        "The parts between the separators.",
        |args, _| Ok(split(args).into()),
    ),
    Function::new(
        Strings,
        "SUBSTRING(text, start, count)",
        "Up to `count` characters from `start`.",
        |args, _| Ok(substring(args).into()),
    ),
    Function::new(
        Strings,
        "TRIM(text[, characters])",
        "Drops white space, or those characters, from both ends.",
        |args, _| Ok(trim(args, |text, drop| text.trim_matches(drop)).into()),
    ),
    Function::new(Strings, "UPPER(text)", "In upper case.", |args, _| {
        Ok(only_string(args).map(|text| map_case(text, str::to_ascii_uppercase, upper)).into())
    }),
];

fn only_string(args: &[Value]) -> Option<&str> {
    args.first()?.as_str()
}

/// A whole number of characters or elements, where a negative one means none.
pub(super) fn count(value: &Value) -> Option<usize> {
    Some(usize::try_from(value.as_i64()?.max(0)).unwrap_or(usize::MAX))
}

/// Splits after that many characters, or at the end.
pub(super) fn split_at_char(text: &str, chars: usize) -> (&str, &str) {
    text.split_at(text.char_indices().nth(chars).map_or(text.len(), |(offset, _)| offset))
}

fn map_case(text: &str, of_ascii: fn(&str) -> String, of_any: fn(char) -> char) -> String {
    if text.is_ascii() { of_ascii(text) } else { text.chars().map(of_any).collect() }
}

/// Case maps one character to one, so `ß` stays as it is and no length changes.
pub(super) fn upper(character: char) -> char {
    sole(character.to_uppercase()).unwrap_or(character)
}

pub(super) fn lower(character: char) -> char {
    sole(character.to_lowercase()).unwrap_or(character)
}

fn sole(mut characters: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if characters.len() == 1 { characters.next() } else { None }
}

fn left(args: &[Value]) -> Option<&str> {
    let [Value::String(text), chars] = args else { return None };
    Some(split_at_char(text, count(chars)?).0)
}

fn right(args: &[Value]) -> Option<&str> {
    let [Value::String(text), chars] = args else { return None };
    Some(split_at_char(text, text.chars().count().saturating_sub(count(chars)?)).1)
}

fn substring(args: &[Value]) -> Option<&str> {
    let [Value::String(text), start, chars] = args else { return None };
    let chars = count(chars)?;
    let Ok(start) = usize::try_from(start.as_i64()?) else { return Some("") };
    Some(split_at_char(split_at_char(text, start).1, chars).0)
}

type Trimmer = for<'a> fn(&'a str, &dyn Fn(char) -> bool) -> &'a str;

fn trim(args: &[Value], trimmer: Trimmer) -> Option<&str> {
    match args {
        [Value::String(text)] => Some(trimmer(text, &char::is_whitespace)),
        [Value::String(text), Value::String(unwanted)] => {
            let mut unwanted: Vec<char> = unwanted.chars().collect();
            unwanted.sort_unstable();
            Some(trimmer(text, &|character| unwanted.binary_search(&character).is_ok()))
        }
        _ => None,
    }
}

fn join(parts: &[Value], separator: &str) -> Outcome {
    let Some(parts) = parts.iter().map(Value::as_str).collect::<Option<Vec<_>>>() else {
        return Ok(Value::Undefined);
    };
    let separators = separator.len().saturating_mul(parts.len().saturating_sub(1));
    size::check_bytes(parts.iter().fold(separators, |sum, part| sum.saturating_add(part.len())))?;
    Ok(parts.join(separator).into())
}

fn split(args: &[Value]) -> Option<Vec<Value>> {
    let [whole @ Value::String(text), Value::String(separator)] = args else { return None };
    if separator.is_empty() {
        return Some(vec![whole.clone()]);
    }
    Some(text.split(separator.as_str()).map(Value::from).collect())
}

fn replace(args: &[Value]) -> Outcome {
    match args {
        [Value::String(text), Value::String(old), Value::String(new)] if !old.is_empty() => {
            let hits = text.matches(old.as_str()).count();
            let kept = text.len() - hits * old.len();
            size::check_bytes(kept.saturating_add(hits.saturating_mul(new.len())))?;
            Ok(text.replace(old.as_str(), new).into())
        }
        _ => Ok(Value::Undefined),
    }
}

fn replicate(args: &[Value]) -> Option<String> {
    let [Value::String(text), times] = args else { return None };
    let times = usize::try_from(times.as_i64()?).ok()?;
    (text.chars().count().checked_mul(times)? <= REPLICATE_CHARS_MAX).then(|| text.repeat(times))
}

#[cfg(test)]
mod tests {
    use crate::functions::testing::check;

    #[test]
    fn strings() {
        check(
            r#"
            CONCAT("a", "", "é") = "aé"
            CONCAT("a", 1) = undefined
            LENGTH("né😀") = 3
            LEFT("né😀!", 3) = "né😀"
            LEFT("abc", -1) = ""
            LEFT("abc", 1.5) = undefined
            RIGHT("né😀!", 2) = "😀!"
            RIGHT("abc", 9) = "abc"
            RIGHT("abc", -1) = ""
            SUBSTRING("né😀!", 1, 2) = "é😀"
            SUBSTRING("abc", 1, 9223372036854775807) = "bc"
            SUBSTRING("abc", 5, 1) = ""
            SUBSTRING("abc", -1, 2) = ""
            SUBSTRING("abc", 0.5, 1) = undefined
            UPPER("größe") = "GRÖßE"
            LOWER("ÉCOLE") = "école"
            REVERSE("a😀b") = "b😀a"
            TRIM("\t a b\n") = "a b"
            TRIM("xyaxy", "yx") = "a"
            LTRIM("xax", "x") = "ax"
            RTRIM("xax", "x") = "xa"
            TRIM(" a ", null) = undefined
            REPLACE("aaa", "aa", "b") = "ba"
            REPLACE("abc", "", "x") = undefined
            REPLICATE("ab", 2.0) = "abab"
            REPLICATE("ab", 2.9) = undefined
            REPLICATE("ab", 0) = ""
            REPLICATE("", 1e18) = ""
            REPLICATE("ab", 5001) = undefined
            REPLICATE("ab", -1) = undefined
            StringJoin(["a", "b"], ", ") = "a, b"
            StringJoin([], "-") = ""
            StringJoin(["a", 1], "-") = undefined
            StringSplit(",a,,b", ",") = ["", "a", "", "b"]
            StringSplit("ab", "") = ["ab"]
            "#,
        );
    }
}
