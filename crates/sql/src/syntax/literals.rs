//! Writes query text again with regular spacing, and with its values left out.

use super::lexer::{Keyword, Kind, Token, tokenize};
use super::{BinaryOp, Dialect};

const PLACEHOLDER: &str = "?";

/// Text that has no tokens stays as it is.
pub(crate) fn without_literals(text: &str) -> String {
    let Ok(tokens) = tokenize(text, Dialect::Strict) else { return text.to_owned() };
    let (mut shape, mut previous) = (String::with_capacity(text.len()), None);
    for (at, token) in tokens.iter().enumerate().take(tokens.len() - 1) {
        let is_sign = token.kind == Kind::Operator(BinaryOp::Subtract)
            && tokens[at + 1].kind == Kind::Number
            && !previous.is_some_and(ends_operand);
        if is_sign {
            continue;
        }
        let is_value = is_value(&tokens, at);
        if is_value && shape.ends_with("?,") {
            // A list of values has one shape, however long it is.
            shape.pop();
        } else {
            if previous.is_some_and(|previous| is_spaced(previous, token.kind)) {
                shape.push(' ');
            }
            let start = shape.len();
            shape.push_str(if is_value { PLACEHOLDER } else { token.span.of(text) });
            if matches!(token.kind, Kind::Keyword(keyword) if keyword != Keyword::Udf) {
                shape[start..].make_ascii_uppercase();
            }
        }
        previous = Some(token.kind);
    }
    shape
}

/// A string that names a member or a column is no value.
fn is_value(tokens: &[Token], at: usize) -> bool {
    let before = |steps| at.checked_sub(steps).map(|at: usize| tokens[at].kind);
    match (tokens[at].kind, before(1), tokens[at + 1].kind) {
        (Kind::String, Some(Kind::Mark(b'[')), Kind::Mark(b']')) => {
            !before(2).is_some_and(ends_operand)
        }
        (Kind::String, Some(Kind::Mark(b'{' | b',')), Kind::Mark(b':'))
        | (Kind::String, Some(Kind::Keyword(Keyword::As)), _) => false,
        (kind, ..) => is_literal(kind),
    }
}

fn is_literal(kind: Kind) -> bool {
    use Keyword::{False, Null, True};
    matches!(
        kind,
        Kind::Number | Kind::String | Kind::Parameter | Kind::Keyword(True | False | Null)
    )
}

fn ends_operand(kind: Kind) -> bool {
    is_literal(kind) || matches!(kind, Kind::Name | Kind::Mark(b')' | b']' | b'}'))
}

fn is_spaced(left: Kind, right: Kind) -> bool {
    match (left, right) {
        (Kind::Mark(b'(' | b'[' | b'{' | b'.'), _)
        | (_, Kind::Mark(b')' | b']' | b'}' | b'.' | b',' | b':'))
        | (Kind::Name, Kind::Mark(b'(')) => false,
        (_, Kind::Mark(b'[')) => !ends_operand(left),
        _ => true,
    }
}
