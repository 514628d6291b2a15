//! Rewrites a pattern where the service reads it otherwise than Rust's engines do: `\d` is an ASCII
//! digit, and `$` also matches before a newline that ends the text.

/// What `$` does with the newline that ends the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum FinalNewline {
    Absent,
    /// The match takes it in, which keeps the search linear. It suits a test for any match.
    Consumed,
    /// The match ends before it, which takes a look-ahead.
    Left,
}

pub(super) fn translate(source: &str, newline: FinalNewline) -> String {
    let mut out = String::with_capacity(source.len());
    let mut open_classes = 0_usize;
    let mut rest = source.chars().peekable();
    while let Some(character) = rest.next() {
        match character {
            '\\' => match rest.next() {
                Some('d') => out.push_str("[0-9]"),
                Some('D') => out.push_str("[^0-9]"),
                escaped => out.extend(['\\'].into_iter().chain(escaped)),
            },
            '[' => {
                open_classes += 1;
                out.push('[');
                // A bracket that comes first in a class is a member of it.
                out.extend(rest.next_if_eq(&'^').into_iter().chain(rest.next_if_eq(&']')));
            }
            ']' => {
                open_classes = open_classes.saturating_sub(1);
                out.push(']');
            }
            '$' if open_classes == 0 => out.push_str(match newline {
                FinalNewline::Absent => "$",
                FinalNewline::Consumed => r"(?:$|\n\z)",
                FinalNewline::Left => r"(?:$|(?=\n\z))",
            }),
            other => out.push(other),
        }
    }
    out
}
