use std::fmt::Display;
use std::path::{Path, PathBuf};

use cosmolite_engine::{Account, ContainerPath};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{SeedError, line_at, read_text};

/// A file of items: any number of JSON values, each an item, an array of items, or the reply to a
/// query. That covers JSON Lines, and pages that were saved one after another.
pub struct ItemFile {
    path: PathBuf,
    text: String,
}

#[derive(Deserialize)]
struct QueryReply<'a> {
    #[serde(borrow, rename = "Documents")]
    documents: Vec<&'a RawValue>,
    /// An item may have a member called `Documents` too, but only an item has an id.
    id: Option<IgnoredAny>,
}

impl ItemFile {
    pub fn read(path: &Path) -> Result<Self, SeedError> {
        Ok(Self { path: path.to_owned(), text: read_text(path)? })
    }

    /// Stores all of the items or none. With `only_check`, they are checked but not stored.
    pub fn load_into(
        &self,
        account: &Account,
        container: &ContainerPath,
        only_check: bool,
    ) -> Result<(), SeedError> {
        // Large files have an item on each line, and finding the items of any other takes a pass of
        // its own. A refusal stores nothing.
        if account.import_items(container, &self.lines(), only_check).is_ok() {
            return Ok(());
        }
        let items = self.items()?;
        account.import_items(container, &items, only_check).map_err(|refusal| match refusal.index {
            Some(index) => self.blame(items[index], refusal.error),
            None => SeedError::in_file(&self.path)(refusal.error),
        })
    }

    fn lines(&self) -> Vec<&str> {
        self.text.lines().filter(|line| !line.trim_ascii().is_empty()).collect()
    }

    /// The text of each item.
    pub fn items(&self) -> Result<Vec<&str>, SeedError> {
        let mut items = Vec::new();
        for value in serde_json::Deserializer::from_str(&self.text).into_iter::<&RawValue>() {
            let text =
                value.map_err(|error| SeedError::in_json(&self.path, &self.text, &error))?.get();
            match elements(text) {
                Some(elements) => items.extend(elements.into_iter().map(RawValue::get)),
                None => items.push(text),
            }
        }
        Ok(items)
    }

    /// An error at the line where `item`, which is one of [`Self::items`], starts.
    pub fn blame(&self, item: &str, cause: impl Display) -> SeedError {
        let offset = item.as_ptr().addr() - self.text.as_ptr().addr();
        SeedError {
            line: Some(line_at(&self.text, offset)),
            ..SeedError::in_file(&self.path)(cause)
        }
    }
}

fn elements(text: &str) -> Option<Vec<&RawValue>> {
    if text.starts_with('[') {
        return serde_json::from_str(text).ok();
    }
    let reply: QueryReply<'_> =
        text.contains("\"Documents\"").then(|| serde_json::from_str(text).ok())??;
    reply.id.is_none().then_some(reply.documents)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn items(bytes: impl AsRef<[u8]>) -> Result<Value, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let read = || {
            Ok(ItemFile::read(file.path())?
                .items()?
                .iter()
                .map(|item| item.parse::<Value>().unwrap())
                .collect())
        };
        read().map_err(|error: SeedError| format!("{}: {}", error.line.unwrap(), error.cause))
    }

    #[test]
    fn every_form_gives_the_same_items() {
        let expected = json!([{ "id": "é" }, { "id": "b", "Documents": [1] }]);
        let (first, second) = (&expected[0], &expected[1]);
        for text in [
            format!("{expected:#}"),
            format!("{first}\n{second}"),
            format!("\u{feff}\r\n{first}\r\n\r\n{second}\r\n"),
            format!("{first:#}\n{second:#}\n"),
            format!("{:#}", json!({ "_rid": "x", "Documents": expected, "_count": 2 })),
            format!("{}{}", json!({ "Documents": [first] }), json!([second])),
        ] {
            assert_eq!(items(&text), Ok(expected.clone()), "{text}");
            let marked = || {
                "\u{feff}".encode_utf16().chain(text.trim_start_matches('\u{feff}').encode_utf16())
            };
            assert_eq!(
                items(marked().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
                Ok(expected.clone())
            );
            assert_eq!(
                items(marked().flat_map(u16::to_be_bytes).collect::<Vec<_>>()),
                Ok(expected.clone())
            );
        }
        assert_eq!(items("\n"), Ok(json!([])));
    }

    #[test]
    fn a_bad_file_is_named_with_its_line_and_cause() {
        assert_eq!(
            items("{}\n\n{\"id\" 1}"),
            Err("3: this is not JSON: expected `:` at column 7, near `{\"id\" 1}`".into())
        );
        assert!(
            items(b"{}\n{\"id\":\"\xe9\"}").unwrap_err().starts_with("2: this is neither UTF-8")
        );
    }
}
