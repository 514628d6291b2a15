//! Splits query text into tokens. A token holds no text, only its place.

use cosmolite_model::{Number, Text};

use super::{BinaryOp, Comparison, Dialect, Span};
use crate::error::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Parameter,
    Number,
    String,
    Keyword(Keyword),
    /// One of [`UNUSED_KEYWORDS`].
    Reserved,
    Operator(BinaryOp),
    /// One of `()[]{},.:?~`
    Mark(u8),
    End,
}

macro_rules! keywords {
    ($($keyword:ident)*) => {
        /// The reserved words.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Keyword { $($keyword),* }

        const KEYWORDS: &[(Word, Keyword)] =
            &[$((Word::new(stringify!($keyword)), Keyword::$keyword)),*];
    };
}

// They are in the order of the alphabet, for a binary search.
keywords! {
    And Array As Asc Between By Desc Distinct Escape Exists False From Group In Join Left Like Limit
    Not Null Offset Or Order Right Select Top True Udf Undefined Value Where
}

/// The service reserves these words, though no clause has them. They too are in order.
const UNUSED_KEYWORDS: [Word; 20] = Word::each([
    "case", "cast", "convert", "cross", "else", "end", "for", "having", "inner", "insert", "into",
    "is", "on", "outer", "over", "set", "then", "update", "when", "with",
]);

/// The first 16 letters of a word in lower case, as one number that sorts as they do. Every
/// keyword is shorter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Word(u128);

impl Word {
    const fn new(word: &str) -> Self {
        let (mut letters, mut at) = ([0; 16], 0);
        while at < word.len() && at < letters.len() {
            letters[at] = word.as_bytes()[at].to_ascii_lowercase();
            at += 1;
        }
        Self(u128::from_be_bytes(letters))
    }

    const fn each<const N: usize>(words: [&str; N]) -> [Self; N] {
        let (mut all, mut at) = ([Self(0); N], 0);
        while at < N {
            all[at] = Self::new(words[at]);
            at += 1;
        }
        all
    }
}

/// Longer spellings come first, and an operator prints as the first that it has.
pub(super) const OPERATORS: &[(&str, BinaryOp)] = &[
    ("=", BinaryOp::Compare(Comparison::Equal)),
    (">>>", BinaryOp::ShiftRightUnsigned),
    (">>", BinaryOp::ShiftRight),
    ("<<", BinaryOp::ShiftLeft),
    ("!=", BinaryOp::Compare(Comparison::NotEqual)),
    ("<>", BinaryOp::Compare(Comparison::NotEqual)),
    ("<=", BinaryOp::Compare(Comparison::LessOrEqual)),
    (">=", BinaryOp::Compare(Comparison::GreaterOrEqual)),
    ("||", BinaryOp::Concat),
    ("??", BinaryOp::Coalesce),
    ("<", BinaryOp::Compare(Comparison::Less)),
    (">", BinaryOp::Compare(Comparison::Greater)),
    ("+", BinaryOp::Add),
    ("-", BinaryOp::Subtract),
    ("*", BinaryOp::Multiply),
    ("/", BinaryOp::Divide),
    ("%", BinaryOp::Remainder),
    ("&", BinaryOp::BitAnd),
    ("^", BinaryOp::BitXor),
    ("|", BinaryOp::BitOr),
];

/// The last token is always `End`.
pub(super) fn tokenize(text: &str, dialect: Dialect) -> Result<Vec<Token>, Fault> {
    let mut tokens = Vec::with_capacity(32);
    let mut rest = skip_blanks(text);
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let Some((kind, len)) = first_token(rest, dialect) else {
            let span = Span { start, end: start + first.len_utf8() };
            return Err(match first {
                '"' | '\'' => invalid_string(Span { start, end: text.len() }, text),
                _ => Fault::at(span, 1010, format!("Syntax error, invalid token '{first}'.")),
            });
        };
        tokens.push(Token { kind, span: Span { start, end: start + len } });
        rest = skip_blanks(&rest[len..]);
    }
    tokens.push(Token { kind: Kind::End, span: Span { start: text.len(), end: text.len() } });
    Ok(tokens)
}

pub(super) fn invalid_string(span: Span, text: &str) -> Fault {
    let literal = span.of(text);
    Fault::at(span, 1012, format!("Syntax error, invalid string literal token '{literal}'."))
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let Some(comment) = text.strip_prefix("--") else { return text };
        text = comment.trim_start_matches(|character| !matches!(character, '\n' | '\r'));
    }
}

fn first_token(text: &str, dialect: Dialect) -> Option<(Kind, usize)> {
    let bytes = text.as_bytes();
    match bytes {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            let word = &text[..word_len(bytes)];
            Some((word_kind(word, dialect), word.len()))
        }
        [b'@', ..] => Some((Kind::Parameter, parameter_len(text)?)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Some((Kind::Number, number_len(bytes))),
        [b'"' | b'\'', ..] => Some((Kind::String, string_len(bytes)?)),
        [mark, ..] if b"()[]{},.:?~".contains(mark) && !text.starts_with("??") => {
            Some((Kind::Mark(*mark), 1))
        }
        _ => {
            let (spelling, op) = OPERATORS.iter().find(|(known, _)| text.starts_with(known))?;
            Some((Kind::Operator(*op), spelling.len()))
        }
    }
}

/// Whether the text can stand as a name without quotes.
pub(super) fn is_name(text: &str) -> bool {
    first_token(text, Dialect::Strict) == Some((Kind::Name, text.len()))
}

fn word_kind(word: &str, dialect: Dialect) -> Kind {
    let folded = Word::new(word);
    let found = KEYWORDS.binary_search_by_key(&folded, |(known, _)| *known);
    match found.ok().map(|at| KEYWORDS[at].1) {
        // This keyword alone keeps its case.
        Some(Keyword::Udf) if word != "udf" => Kind::Name,
        Some(keyword) => Kind::Keyword(keyword),
        None if dialect == Dialect::Strict && UNUSED_KEYWORDS.binary_search(&folded).is_ok() => {
            Kind::Reserved
        }
        None => Kind::Name,
    }
}

/// The length of the parameter name that the text starts with. Its letters may be of any script.
pub(crate) fn parameter_len(text: &str) -> Option<usize> {
    let name = text.strip_prefix('@')?;
    let rest = name.strip_prefix(|first: char| first.is_alphabetic() || first == '_')?;
    let after = rest.trim_start_matches(|next: char| next.is_alphanumeric() || next == '_');
    Some(text.len() - after.len())
}

fn word_len(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
}

/// Takes in any letters that follow, so that `1x` is one bad number and not a number with an alias.
fn number_len(bytes: &[u8]) -> usize {
    let mut len = word_len(bytes);
    if bytes.get(len) == Some(&b'.') {
        len += 1 + word_len(&bytes[len + 1..]);
    }
    if let [b'e' | b'E', b'+' | b'-', exponent @ ..] = &bytes[len - 1..] {
        len += 1 + word_len(exponent);
    }
    len
}

fn string_len(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// The value of a number token, which may have had a minus sign put before it.
pub(super) fn number_value(literal: &str) -> Option<Number> {
    match literal.split_once(['x', 'X']) {
        Some(("0", digits)) => i64::from_str_radix(digits, 16).ok().map(Number::Int),
        Some(("-0", digits)) => i64::from_str_radix(digits, 16).ok().map(|int| Number::Int(-int)),
        _ => Number::parse(literal),
    }
}

/// The value of a string token, or `None` if it has a bad escape.
pub(super) fn string_value(literal: &str) -> Option<Text> {
    let inner = &literal[1..literal.len() - 1];
    if !inner.contains('\\') {
        return Some(inner.into());
    }
    // Escapes name UTF-16 units, which may pair up.
    let mut units = Vec::with_capacity(inner.len());
    let mut rest = inner;
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        rest = unescape(escape, &mut units)?;
    }
    units.extend(rest.encode_utf16());
    Some(String::from_utf16_lossy(&units).into())
}

/// Appends what the text after a backslash stands for, and gives the rest of that text.
fn unescape<'a>(escape: &'a str, units: &mut Vec<u16>) -> Option<&'a str> {
    let mut rest = escape.chars();
    let character = match rest.next()? {
        'u' => {
            let digits = escape.get(1..5).filter(|digits| !digits.starts_with('+'))?;
            units.push(u16::from_str_radix(digits, 16).ok()?);
            return Some(&escape[5..]);
        }
        'b' => '\u{8}',
        'f' => '\u{C}',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        itself => itself,
    };
    units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    Some(rest.as_str())
}

#[cfg(test)]
mod tests {
    use super::{KEYWORDS, UNUSED_KEYWORDS};

    #[test]
    fn the_lists_of_words_are_in_order() {
        assert!(KEYWORDS.is_sorted_by_key(|(word, _)| word) && UNUSED_KEYWORDS.is_sorted());
    }
}
