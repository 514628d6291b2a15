//! The custom date formats of .NET, without its names of days and months.

use super::instant::{FRACTION_DIGITS, Instant, Part};
use super::{Outcome, size};

/// A run of one letter is a specifier. A backslash makes the next character plain.
pub(super) fn apply(date: Instant, format: &str) -> Outcome {
    let mut text = String::new();
    let mut characters = format.chars().peekable();
    while let Some(letter) = characters.next() {
        if letter == '\\' {
            text.extend(characters.next());
            continue;
        }
        let mut run = 1;
        while characters.next_if_eq(&letter).is_some() {
            run += 1;
        }
        text.push_str(&specifier(date, letter, run));
        size::check_bytes(text.len())?;
    }
    Ok((!text.is_empty()).then_some(text).into())
}

fn specifier(date: Instant, letter: char, run: usize) -> String {
    let padded = |number: i64, widest: usize| format!("{number:0width$}", width = run.min(widest));
    let fraction = || format!("{:07}", date.fraction())[..run.min(FRACTION_DIGITS)].to_owned();
    let hour = date.field(Part::Hour);
    match (letter, run) {
        ('y', 1 | 2) => padded(date.field(Part::Year) % 100, 2),
        ('y', _) => padded(date.field(Part::Year), 5),
        ('M', _) => padded(date.field(Part::Month), 2),
        ('d', _) => padded(date.field(Part::Day), 2),
        ('H', _) => padded(hour, 2),
        ('h', _) => padded((hour + 11) % 12 + 1, 2),
        ('m', _) => padded(date.field(Part::Minute), 2),
        ('s', _) => padded(date.field(Part::Second), 2),
        ('f', _) => fraction(),
        ('F', _) => fraction().trim_end_matches('0').to_owned(),
        ('t', _) => (if hour < 12 { "AM" } else { "PM" })[..run.min(2)].to_owned(),
        _ => letter.to_string().repeat(run),
    }
}
