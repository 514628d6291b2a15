/// The text with its control characters spelled out, so that a terminal shows them and obeys none.
pub(super) fn plain(text: &str) -> String {
    let spelled =
        |it: char| if it.is_control() { it.escape_default().to_string() } else { it.to_string() };
    text.chars().map(spelled).collect()
}

/// As [`render`], under a line of headings.
pub(super) fn with_headings<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    text_columns: usize,
) -> String {
    render(&Vec::from_iter([headings.map(String::from)].into_iter().chain(rows)), text_columns)
}

/// Lines up `rows` in columns. The first `text_columns` go to the left, and the figures to the right.
pub(super) fn render<const N: usize>(rows: &[[String; N]], text_columns: usize) -> String {
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default()
    });
    let pad = |(column, (cell, width)): (usize, (&String, usize))| {
        if column < text_columns { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
    };
    let line = |row: &[String; N]| {
        let cells: Vec<_> = row.iter().zip(widths).enumerate().map(pad).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
