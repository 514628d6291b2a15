//! Seeds: an account's resources and items, as files that a team keeps in git.
//!
//! ```text
//! <database>/database.json                     optional
//! <database>/<container>/container.json
//! <database>/<container>/*.json, *.jsonl       items; also under items/
//! <database>/<container>/sprocs/<id>.js        also udfs/
//! <database>/<container>/triggers/<id>.<type>.<operation>.js
//! ```

mod item_file;
mod names;
mod read;
mod write;

use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};

use cosmolite_engine::{Account, ContainerPath, Declaration, ScriptKind};
use serde_json::Value;

pub use item_file::ItemFile;
pub use read::read_folder;
pub use write::FolderWriter;

/// Shown on each side of a fault in JSON.
const EXCERPT_BYTES: usize = 20;
const DATABASE_FILE: &str = "database.json";
const CONTAINER_FILE: &str = "container.json";
const SCRIPT_FOLDERS: [(&str, ScriptKind); 3] = [
    ("sprocs", ScriptKind::StoredProcedure),
    ("triggers", ScriptKind::Trigger),
    ("udfs", ScriptKind::Udf),
];

/// What one file, or one entry in it, asks for.
#[derive(Debug)]
pub struct Step {
    pub file: PathBuf,
    pub action: Action,
}

#[derive(Debug)]
pub enum Action {
    Declare(Declaration),
    /// The file is read when the step is taken.
    LoadItems {
        database: String,
        container: String,
    },
}

impl Step {
    /// With `only_check`, items are checked but not stored.
    pub fn apply(&self, account: &Account, only_check: bool) -> Result<(), SeedError> {
        match &self.action {
            Action::Declare(declaration) => {
                account.declare(declaration).map_err(SeedError::in_file(&self.file))
            }
            Action::LoadItems { database, container } => {
                let path = ContainerPath::by_id(database, container);
                ItemFile::read(&self.file)?.load_into(account, &path, only_check)
            }
        }
    }
}

/// Prints as `file:line: cause`, as far as those are known.
#[derive(Debug, thiserror::Error)]
pub struct SeedError {
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    pub cause: String,
}

impl SeedError {
    fn in_file<Cause: Display>(file: &Path) -> impl Fn(Cause) -> Self {
        |cause| Self { file: Some(file.to_owned()), line: None, cause: cause.to_string() }
    }

    fn in_json(file: &Path, text: &str, error: &serde_json::Error) -> Self {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let column = error.column();
        let near = &line[line.floor_char_boundary(column.saturating_sub(EXCERPT_BYTES))
            ..line.floor_char_boundary(column + EXCERPT_BYTES)];
        let cause = format!("this is not JSON: {cause} at column {column}, near `{}`", near.trim());
        Self { line: Some(error.line()), ..Self::in_file(file)(cause) }
    }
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

/// UTF-8, or whatever a byte-order mark says.
fn read_text(file: &Path) -> Result<String, SeedError> {
    let bytes = fs::read(file).map_err(SeedError::in_file(file))?;
    // The usual file needs no decoding, and may be too large to copy lightly.
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => return Ok(text),
        Ok(marked) => marked.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
    match has_errors.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
        None => Ok(text.into_owned()),
        Some(offset) => {
            let cause =
                "this is neither UTF-8 nor UTF-16 with a byte-order mark; save the file as UTF-8";
            Err(SeedError { line: Some(line_at(&text, offset)), ..SeedError::in_file(file)(cause) })
        }
    }
}

/// Empty if the member is no string.
fn text_of<'a>(body: &'a Value, member: &str) -> &'a str {
    body[member].as_str().unwrap_or_default()
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text[..offset].matches('\n').count()
}
