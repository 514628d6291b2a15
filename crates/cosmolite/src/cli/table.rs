//! Text in columns, and users' text made safe for a terminal.

/// As [`render`], under a line of headings.
pub(super) fn with_headings<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    text_columns: usize,
) -> String {
    render(&Vec::from_iter([headings.map(String::from)].into_iter().chain(rows)), text_columns)
}

/// Lines up `rows` in columns. The first `text_columns` go to the left, and the figures to the right.
pub(super) fn render(rows: &[impl AsRef<[String]>], text_columns: usize) -> String {
    let safe = |row: &[String]| row.iter().map(|cell| plain(cell)).collect::<Vec<_>>();
    let rows: Vec<_> = rows.iter().map(|row| safe(row.as_ref())).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).filter_map(width).collect();
    let pad = |(column, (cell, width)): (usize, (&String, &usize))| {
        let padding = " ".repeat(width - cell.chars().count());
        if column < text_columns { format!("{cell}{padding}") } else { padding + cell }
    };
    let line = |row: &Vec<String>| {
        let cells: Vec<_> = row.iter().zip(&widths).enumerate().map(pad).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Writes as an escape each character that a terminal would obey, or that reorders a line.
pub(super) fn plain(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match character.is_control() || reorders {
            true => safe.extend(character.escape_default()),
            false => safe.push(character),
        }
    }
    safe
}

/// As [`plain`], but line breaks stay.
pub(super) fn plain_lines(text: &str) -> String {
    text.split('\n').map(plain).collect::<Vec<_>>().join("\n")
}

pub(super) fn abridged(text: &str, chars_max: usize) -> String {
    match text.chars().nth(chars_max) {
        Some(_) => text.chars().take(chars_max - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}
