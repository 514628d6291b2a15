use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// This much is shown on each side of a fault in JSON.
const EXCERPT_BYTES: usize = 20;
/// How each slip can start, and what to do about it.
const USUAL_SLIPS: [(&[&str], &str); 4] = [
    (&["//", "/*", "#"], "remove the comment"),
    (&["```"], "remove the Markdown fence"),
    (&["NaN", "Infinity"], "write null for NaN or Infinity"),
    (&["'", "“"], "write plain double quotes"),
];

/// Prints as `file:line: cause`, as far as those are known.
#[derive(Debug, thiserror::Error)]
pub struct SeedError {
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    pub cause: String,
}

impl SeedError {
    pub(super) fn in_file<Cause: Display>(file: &Path) -> impl Fn(Cause) -> Self {
        |cause| Self { file: Some(file.to_owned()), line: None, cause: cause.to_string() }
    }

    /// An error at the line that holds that byte of the file's text.
    pub(super) fn at(file: &Path, text: &str, offset: usize, cause: impl Display) -> Self {
        Self { line: Some(1 + text[..offset].matches('\n').count()), ..Self::in_file(file)(cause) }
    }

    pub(super) fn in_json(file: &Path, text: &str, error: &serde_json::Error) -> Self {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = usual_slip(text, error).unwrap_or(cause);
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let column = error.column();
        let near = &line[line.floor_char_boundary(column.saturating_sub(EXCERPT_BYTES))
            ..line.floor_char_boundary(column + EXCERPT_BYTES)];
        let cause = format!("this is not JSON: {cause} at column {column}, near `{}`", near.trim());
        Self { line: Some(error.line()), ..Self::in_file(file)(cause) }
    }
}

/// Names what people often write and JSON forbids, where the parser says only what it expected.
fn usual_slip(text: &str, error: &serde_json::Error) -> Option<&'static str> {
    let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let (before, rest) = text.split_at(text.floor_char_boundary(offset));
    if error.is_eof() {
        return Some("the file ends too early");
    }
    if rest.starts_with([']', '}']) && before.trim_end().ends_with(',') {
        return Some("remove the trailing comma before the bracket");
    }
    let mut slips = USUAL_SLIPS.into_iter();
    slips
        .find(|(starts, _)| starts.iter().any(|start| rest.starts_with(start)))
        .map(|(_, way_out)| way_out)
}

impl Display for SeedError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: {}", file.display(), self.cause),
            (Some(file), None) => write!(f, "{}: {}", file.display(), self.cause),
            (None, _) => f.write_str(&self.cause),
        }
    }
}

impl From<cosmolite_engine::Error> for SeedError {
    fn from(error: cosmolite_engine::Error) -> Self {
        Self { file: None, line: None, cause: error.text }
    }
}
