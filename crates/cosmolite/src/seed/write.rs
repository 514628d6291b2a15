//! From declarations to a seed folder.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use cosmolite_engine::{Declaration, Place, ScriptKind};
use serde_json::Value;

use super::error::SeedError;
use super::layout::{CONTAINER_FILE, DATABASE_FILE, SCRIPT_FOLDERS, text_of};
use super::names::Names;

const ITEMS_FILE: &str = "items.jsonl";

pub struct FolderWriter {
    root: PathBuf,
    names: HashMap<PathBuf, Names>,
    /// By the ids of a database, or of a database and a container.
    folders: HashMap<Vec<String>, PathBuf>,
}

impl FolderWriter {
    /// Refuses a folder with anything but hidden files in it, which would mix into the seed.
    pub fn create(root: &Path) -> Result<Self, SeedError> {
        let has_content = match fs::read_dir(root) {
            Ok(entries) => entries
                .flatten()
                .any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")),
            Err(error) if error.kind() == ErrorKind::NotFound => false,
            Err(error) => return Err(SeedError::in_file(root)(error)),
        };
        if has_content {
            return Err(SeedError::in_file(root)(
                "the folder is not empty; empty it, or name a new one",
            ));
        }
        fs::create_dir_all(root).map_err(SeedError::in_file(root))?;
        Ok(Self { root: root.to_owned(), names: HashMap::new(), folders: HashMap::new() })
    }

    /// Writes all but the items.
    pub fn declare(&mut self, declarations: &[Declaration]) -> Result<(), SeedError> {
        for Declaration { place, body } in declarations {
            let id = text_of(body, "id");
            match place {
                Place::Database => {
                    let body = with_users_and_keys(body, id, declarations);
                    write(&self.folder(&[id]).join(DATABASE_FILE), &format!("{body:#}\n"))?;
                }
                Place::Container { database } => write(
                    &self.folder(&[database, id]).join(CONTAINER_FILE),
                    &format!("{body:#}\n"),
                )?,
                Place::Script { database, container, script } => {
                    let folder = self.folder(&[database, container]);
                    self.write_script(folder, *script, body)?;
                }
                Place::User { .. } | Place::Permission { .. } | Place::EncryptionKey { .. } => {}
            }
        }
        Ok(())
    }

    /// Where the items of that container go.
    pub fn items_file(&mut self, database: &str, container: &str) -> PathBuf {
        self.folder(&[database, container]).join(ITEMS_FILE)
    }

    fn write_script(
        &mut self,
        mut folder: PathBuf,
        kind: ScriptKind,
        script: &Value,
    ) -> Result<(), SeedError> {
        folder.extend(SCRIPT_FOLDERS.iter().find(|(_, it)| *it == kind).map(|(name, _)| name));
        let mut name =
            self.names.entry(folder.clone()).or_default().name_for(text_of(script, "id"));
        if kind == ScriptKind::Trigger {
            name = [&name, text_of(script, "triggerType"), text_of(script, "triggerOperation")]
                .join(".");
        }
        write(&folder.join(name + ".js"), text_of(script, "body"))
    }

    fn folder(&mut self, ids: &[&str]) -> PathBuf {
        let Some((id, parents)) = ids.split_last() else { return self.root.clone() };
        let parent = self.folder(parents);
        let names = self.names.entry(parent.clone()).or_default();
        let key = ids.iter().map(ToString::to_string).collect();
        self.folders.entry(key).or_insert_with(|| parent.join(names.folder_for(id))).clone()
    }
}

fn with_users_and_keys(body: &Value, database: &str, declarations: &[Declaration]) -> Value {
    let nest = |parent: &Value, name: &str, children: Vec<Value>| {
        let mut parent = parent.clone();
        if !children.is_empty() {
            parent[name] = children.into();
        }
        parent
    };
    let at = |place: Place| {
        declarations
            .iter()
            .filter(move |declared| declared.place == place)
            .map(|declared| &declared.body)
    };
    let users = at(Place::User { database: database.into() }).map(|user| {
        let place =
            Place::Permission { database: database.into(), user: text_of(user, "id").into() };
        nest(user, "permissions", at(place).cloned().collect())
    });
    let keys = at(Place::EncryptionKey { database: database.into() }).cloned();
    nest(&nest(body, "users", users.collect()), "clientEncryptionKeys", keys.collect())
}

fn write(file: &Path, content: &str) -> Result<(), SeedError> {
    file.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(file, content))
        .map_err(SeedError::in_file(file))
}
