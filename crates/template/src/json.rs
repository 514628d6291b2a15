//! JSON as Resource Manager reads it: with comments, strings that span lines and bare keys, and
//! with names that have no case.

use std::borrow::Cow;
use std::sync::LazyLock;

use jsonc_parser::ParseOptions;
use regex::{Captures, Regex};
use serde_json::Value as Json;

use crate::limits::TEMPLATE_BYTES_MAX;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct SyntaxError {
    pub line: usize,
    pub cause: String,
}

/// Reads a template, a file of parameters, or a request that holds them.
pub fn parse(text: &str) -> Result<Json, SyntaxError> {
    if text.len() > TEMPLATE_BYTES_MAX {
        let cause = format!("a template has at most {TEMPLATE_BYTES_MAX} bytes");
        return Err(SyntaxError { line: 1, cause });
    }
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    jsonc_parser::parse_to_serde_value(&escape_line_breaks(text), &options).map_err(|error| {
        SyntaxError {
            line: error.line_display(),
            cause: format!(
                "this is not JSON: {} at column {}",
                error.kind(),
                error.column_display()
            ),
        }
    })
}

/// The parser takes no line break or tab in a string. A break stays, as a continuation, so that an
/// error has the right line.
fn escape_line_breaks(text: &str) -> Cow<'_, str> {
    static COMMENT_OR_STRING: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?s)//[^\n]*|/\*.*?\*/|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    COMMENT_OR_STRING.replace_all(text, |found: &Captures<'_>| match found.get(1) {
        Some(_) => found[0].replace('\r', "").replace('\t', "\\t").replace('\n', "\\n\\\n"),
        None => found[0].to_owned(),
    })
}

/// The member of that name in any case, or null.
pub fn member<'a>(object: &'a Json, name: &str) -> &'a Json {
    let in_any_case = || members(object).find(|(it, _)| it.eq_ignore_ascii_case(name));
    object.get(name).or_else(|| Some(in_any_case()?.1)).unwrap_or(&Json::Null)
}

pub(crate) fn members(object: &Json) -> impl Iterator<Item = (&str, &Json)> {
    object.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
}

pub(crate) fn items(array: &Json) -> &[Json] {
    array.as_array().map_or(&[], Vec::as_slice)
}
