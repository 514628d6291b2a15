use std::fmt::Display;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use cosmolite_engine::{Account, ContainerPath};
use serde_json::value::RawValue;

use super::error::SeedError;
use super::ids::IdRepairs;
use super::{text, wrappers};

/// A file of items: any number of JSON values, each an item, an array of items, or a wrapper of
/// items such as the reply to a query. That covers JSON Lines, and pages saved one after another.
pub struct ItemFile {
    path: PathBuf,
    text: String,
    /// The items are found once, so that a generated id stays the same.
    found: OnceLock<(Vec<Item>, IdRepairs)>,
}

struct Item {
    span: Range<usize>,
    /// This takes the place of the file's text, if the id needed repair.
    repaired: Option<Box<str>>,
}

impl ItemFile {
    pub fn read(path: &Path) -> Result<Self, SeedError> {
        Ok(Self { path: path.to_owned(), text: text::read(path)?, found: OnceLock::new() })
    }

    /// Reads a stream to its end. Errors call it `name`.
    pub fn from_reader(name: &str, mut reader: impl Read) -> Result<Self, SeedError> {
        let (path, mut bytes) = (PathBuf::from(name), Vec::new());
        reader.read_to_end(&mut bytes).map_err(SeedError::in_file(&path))?;
        Ok(Self { text: text::decode(&path, bytes)?, path, found: OnceLock::new() })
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
        let lines = super::large_file::non_blank_lines(&self.text);
        if !lines.is_empty() && account.import_items(container, &lines, only_check).is_ok() {
            return Ok(());
        }
        let (items, repairs) = (self.items()?, self.id_repairs()?);
        account.import_items(container, &items, only_check).map_err(|refusal| {
            match refusal.index {
                Some(index) => self.blame(items[index], refusal.error),
                None => SeedError::in_file(&self.path)(refusal.error),
            }
        })?;
        if items.is_empty() {
            tracing::warn!("{}: it is empty, or holds no items", self.path.display());
        } else if !only_check && repairs != IdRepairs::default() {
            tracing::warn!("{}: {repairs}", self.path.display());
        }
        Ok(())
    }

    /// The text of each item, with a string for its id.
    pub fn items(&self) -> Result<Vec<&str>, SeedError> {
        Ok(self.found()?.0.iter().map(|item| self.text_of(item)).collect())
    }

    pub fn id_repairs(&self) -> Result<IdRepairs, SeedError> {
        Ok(self.found()?.1)
    }

    /// An error at the line where `item`, which is one of [`Self::items`], starts.
    pub fn blame(&self, item: &str, cause: impl Display) -> SeedError {
        let mut found = self.found.get().into_iter().flat_map(|(items, _)| items);
        match found.find(|found| std::ptr::eq(self.text_of(found), item)) {
            Some(found) => SeedError::at(&self.path, &self.text, found.span.start, cause),
            None => SeedError::in_file(&self.path)(cause),
        }
    }

    fn text_of<'a>(&'a self, item: &'a Item) -> &'a str {
        item.repaired.as_deref().unwrap_or(&self.text[item.span.clone()])
    }

    fn found(&self) -> Result<&(Vec<Item>, IdRepairs), SeedError> {
        match self.found.get() {
            Some(found) => Ok(found),
            None => self.find().map(|found| self.found.get_or_init(|| found)),
        }
    }

    fn find(&self) -> Result<(Vec<Item>, IdRepairs), SeedError> {
        let start_of = |value: &RawValue| value.get().as_ptr().addr() - self.text.as_ptr().addr();
        let refuse = |value, cause| SeedError::at(&self.path, &self.text, start_of(value), cause);
        let values: Result<Vec<&RawValue>, _> =
            serde_json::Deserializer::from_str(&self.text).into_iter().collect();
        let values = values.map_err(|error| SeedError::in_json(&self.path, &self.text, &error))?;
        let (mut items, mut repairs) = (Vec::new(), IdRepairs::default());
        for value in wrappers::items(&values).map_err(|doubt| refuse(doubt.value, doubt.cause))? {
            let repaired = repairs.repair(value).map_err(|cause| refuse(value, cause))?;
            let start = start_of(value);
            items.push(Item {
                span: start..start + value.get().len(),
                repaired: repaired.map(Box::from),
            });
        }
        Ok((items, repairs))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn items(bytes: impl AsRef<[u8]>) -> Result<Value, String> {
        let read = || {
            Ok(ItemFile::from_reader("items", bytes.as_ref())?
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
            format!("{:#}", json!({ "products": expected })),
            format!("{}\n{}", json!({ "data": [first] }), json!({ "data": [second] })),
            json!({ "collectionId": "c", "offerThroughput": 400, "data": expected }).to_string(),
            json!([{ "Documents": [first], "_count": 1 }, { "Documents": [second], "_count": 1 }])
                .to_string(),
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
        for empty in ["", "\n", "[]", r#"{"data": []}"#] {
            assert_eq!(items(empty), Ok(json!([])));
        }
    }

    #[test]
    fn a_numeric_id_becomes_the_string_that_a_person_would_write() {
        for (number, id) in [
            ("7", "7"),
            ("7.00", "7"),
            ("-1.50", "-1.5"),
            ("1e3", "1000"),
            ("12345678901234567890123", "12345678901234567890123"),
        ] {
            let text = format!(r#"{{"of": {{"id": 1}}, "id" : {number} , "n": 2}}"#);
            assert_eq!(items(text), Ok(json!([{ "of": { "id": 1 }, "id": id, "n": 2 }])));
        }
    }

    #[test]
    fn items_without_ids_get_distinct_ones_and_keep_their_members() {
        let text = r#"{ } {"id": null} {"n": 1, "lines": [{"sku": 1}]} [{"lines": [{"id": "a"}]}] {"id": 5}"#;
        let file = ItemFile::from_reader("items", text.as_bytes()).unwrap();
        assert_eq!(file.items().unwrap(), file.items().unwrap());
        assert_eq!(file.id_repairs().unwrap(), IdRepairs { generated: 4, numeric: 1 });
        let mut found: Vec<Value> =
            file.items().unwrap().iter().map(|it| it.parse().unwrap()).collect();
        let ids =
            found.iter_mut().map(|item| item.as_object_mut().unwrap().shift_remove("id").unwrap());
        assert_eq!(ids.collect::<std::collections::HashSet<_>>().len(), 5);
        assert_eq!(
            Value::from(found),
            json!([{}, {}, { "n": 1, "lines": [{ "sku": 1 }] }, { "lines": [{ "id": "a" }] }, {}])
        );
    }

    #[test]
    fn what_could_be_read_in_two_ways_is_refused_with_the_cause() {
        for (text, words) in [
            (
                r#"{"count": 1, "items": [{"a": 1}]}"#,
                "1: this object has no id, and its member 'items'",
            ),
            (r#"{"result": {"rows": [{"id": "1"}]}}"#, "its member 'result.rows'"),
            (r#"{"a": [{"id": "1"}], "b": [{"id": "2"}]}"#, "its member 'a'"),
            (
                r#"{"next": 2, "value": [{"id": "1"}]} {"next": 3, "value": [{"id": "2"}]}"#,
                "'value'",
            ),
            (r#"{"ann": {"age": 1}, "bob": {"age": 2}}"#, "items by name"),
            ("{\"n\": 1}\n{\"lines\": [{}]}", "2: this object has no id and holds only an array"),
            ("[{\"id\": \"1\"},\n{\"Id\": \"2\"}]", "2: this item has 'Id' but no 'id'"),
            (r#"{"id": true}"#, "an id must be a string or a number"),
            ("[1]", "an item must be a JSON object"),
        ] {
            let error = items(text).unwrap_err();
            assert!(error.contains(words), "{text}: {error}");
        }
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
        for (text, words) in [
            ("[{\"id\": \"é\"},\r\n]", "2: this is not JSON: remove the trailing comma"),
            ("{}\n{\"id\": \"1\",}", "2: this is not JSON: remove the trailing comma"),
            ("[\n  // one\n{}]", "2: this is not JSON: remove the comment"),
            ("```json\n[]\n```", "remove the Markdown fence"),
            (r#"{"é": -Infinity}"#, "write null for NaN or Infinity"),
            ("{'id': '1'}", "write plain double quotes"),
            ("[{}, {", "the file ends too early"),
        ] {
            let error = items(text).unwrap_err();
            assert!(error.contains(words), "{text}: {error}");
        }
    }
}
