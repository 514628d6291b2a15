//! From a seed folder to the steps that it asks for.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use cosmolite_engine::{Declaration, Place, ScriptKind};
use serde_json::{Value, json};

use super::error::SeedError;
use super::layout::{CONTAINER_FILE, DATABASE_FILE, SCRIPT_FOLDERS, has_extension, text_of};
use super::names::id_of;
use super::step::{Action, Step};
use super::{settings, text};

const ITEMS_FOLDER: &str = "items";
const ITEM_EXTENSIONS: [&str; 3] = ["json", "jsonl", "ndjson"];
/// Notes may lie anywhere. Any other file that has no meaning is an error, since it was meant to have one.
const NOTE_EXTENSIONS: [&str; 2] = ["md", "txt"];

/// Parents come before what is in them.
pub fn read_folder(seed: &Path) -> Result<Vec<Step>, SeedError> {
    let mut steps = Steps(Vec::new());
    for entry in entries(seed)? {
        expect_folder(&entry, "a seed holds a folder for each database")?;
        steps.database(&entry)?;
    }
    Ok(steps.0)
}

/// As [`read_folder`], for the databases that lie beside some scripts. Microsoft's image takes no
/// notice of other folders there, so neither does this.
pub(crate) fn read_databases(seed: &Path) -> Result<Vec<Step>, SeedError> {
    let mut steps = Steps(Vec::new());
    let mut folders = visible_entries(seed)?.into_iter().filter(|entry| is_database(entry));
    folders.try_for_each(|folder| steps.database(&folder))?;
    Ok(steps.0)
}

fn is_database(folder: &Path) -> bool {
    let is_container = |entry: &PathBuf| entry.join(CONTAINER_FILE).is_file();
    folder.join(DATABASE_FILE).is_file()
        || visible_entries(folder).is_ok_and(|entries| entries.iter().any(is_container))
}

struct Steps(Vec<Step>);

impl Steps {
    fn database(&mut self, folder: &Path) -> Result<(), SeedError> {
        let file = folder.join(DATABASE_FILE);
        let mut body = if file.exists() { read_object(&file)? } else { json!({}) };
        settings::check("database", &mut body, &file)?;
        let database = identify(&mut body, folder);
        let users = take_list(&mut body, "users");
        let keys = take_list(&mut body, "clientEncryptionKeys");
        self.declare(&file, Place::Database, body);
        for key in keys {
            self.declare(&file, Place::EncryptionKey { database: database.clone() }, key);
        }
        // A global secondary index comes after its source.
        let mut indexes = Self(Vec::new());
        for entry in entries(folder)?.into_iter().filter(|entry| *entry != file) {
            expect_folder(
                &entry,
                "a database holds database.json and a folder for each container",
            )?;
            let mut own = Self(Vec::new());
            own.container(&entry, &database)?;
            let steps = if own.declares_an_index() { &mut indexes } else { &mut *self };
            steps.0.extend(own.0);
        }
        self.0.extend(indexes.0);
        users.into_iter().for_each(|user| self.user(&file, &database, user));
        Ok(())
    }

    fn declares_an_index(&self) -> bool {
        matches!(self.0.first(), Some(Step { action: Action::Declare(it), .. }) if it.is_secondary_index())
    }

    fn user(&mut self, file: &Path, database: &str, mut body: Value) {
        let (permissions, user) =
            (take_list(&mut body, "permissions"), text_of(&body, "id").into());
        self.declare(file, Place::User { database: database.into() }, body);
        let place = Place::Permission { database: database.into(), user };
        permissions.into_iter().for_each(|body| self.declare(file, place.clone(), body));
    }

    fn container(&mut self, folder: &Path, database: &str) -> Result<(), SeedError> {
        let file = folder.join(CONTAINER_FILE);
        if !file.exists() {
            let cause =
                r#"it has no container.json; the least that one needs is {"partitionKey": "/id"}"#;
            return Err(SeedError::in_file(folder)(cause));
        }
        let mut body = read_object(&file)?;
        expand_partition_key(&mut body);
        settings::check("container", &mut body, &file)?;
        let container = identify(&mut body, folder);
        self.declare(&file, Place::Container { database: database.into() }, body);

        for entry in entries(folder)?.into_iter().filter(|entry| *entry != file) {
            let name = entry.file_name().unwrap_or_default();
            if let Some((_, script)) = SCRIPT_FOLDERS.into_iter().find(|(it, _)| name == *it) {
                let (database, container) = (database.to_owned(), container.clone());
                let place = Place::Script { database, container, script };
                for file in entries(&entry)? {
                    self.declare(&file, place.clone(), script_body(&file, script)?);
                }
            } else {
                let files = if name == ITEMS_FOLDER { entries(&entry)? } else { vec![entry] };
                files.into_iter().try_for_each(|file| self.items(file, database, &container))?;
            }
        }
        Ok(())
    }

    fn items(&mut self, file: PathBuf, database: &str, container: &str) -> Result<(), SeedError> {
        if !has_extension(&file, &ITEM_EXTENSIONS) {
            let cause = "a container holds .json and .jsonl files, and the folders items, sprocs, \
                         triggers and udfs";
            return Err(SeedError::in_file(&file)(cause));
        }
        let action = Action::LoadItems { database: database.into(), container: container.into() };
        self.0.push(Step { file, action });
        Ok(())
    }

    fn declare(&mut self, file: &Path, place: Place, body: Value) {
        self.0.push(Step {
            file: file.to_owned(),
            action: Action::Declare(Declaration { place, body }),
        });
    }
}

/// A seed may give only the path, or the paths, of the key.
fn expand_partition_key(container: &mut Value) {
    container["partitionKey"] = match &container["partitionKey"] {
        path @ Value::String(_) => json!({ "paths": [path], "version": 2 }),
        paths @ Value::Array(_) => json!({ "paths": paths, "kind": "MultiHash", "version": 2 }),
        _ => return,
    };
}

fn script_body(file: &Path, kind: ScriptKind) -> Result<Value, SeedError> {
    let stem =
        file.file_stem().filter(|_| has_extension(file, &["js"])).map(OsStr::to_string_lossy);
    let stem = stem.ok_or_else(|| SeedError::in_file(file)("the name of a script ends in .js"))?;
    let (id, body) = (|stem: &str| id_of(stem.as_ref()), text::read(file)?);
    if kind != ScriptKind::Trigger {
        return Ok(json!({ "id": id(&stem), "body": body }));
    }
    let [operation, moment, name] = stem.rsplitn(3, '.').collect::<Vec<_>>()[..] else {
        return Err(SeedError::in_file(file)(
            "name a trigger <id>.<type>.<operation>.js, as in check.Pre.All.js",
        ));
    };
    Ok(
        json!({ "id": id(name), "body": body, "triggerType": moment, "triggerOperation": operation }),
    )
}

/// Gives the body its folder's name as its id, unless it has one.
fn identify(body: &mut Value, folder: &Path) -> String {
    if body["id"].is_null() {
        body["id"] = id_of(folder.file_name().unwrap_or_default()).into();
    }
    text_of(body, "id").into()
}

fn take_list(body: &mut Value, name: &str) -> Vec<Value> {
    match body.as_object_mut().and_then(|members| members.shift_remove(name)) {
        Some(Value::Array(list)) => list,
        _ => Vec::new(),
    }
}

fn read_object(file: &Path) -> Result<Value, SeedError> {
    let text = text::read(file)?;
    if text.trim().is_empty() {
        return Err(SeedError::in_file(file)("it is empty, and must hold one JSON object"));
    }
    let value: Value = text.parse().map_err(|error| SeedError::in_json(file, &text, &error))?;
    if value.is_object() {
        Ok(value)
    } else {
        Err(SeedError::in_file(file)("it must hold one JSON object"))
    }
}

/// By name, so that items get the same rids and order on every system.
fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>, SeedError> {
    let listed =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = listed.map_err(|error| {
        SeedError::in_file(folder)(format!("cannot read this as a folder: {error}"))
    })?;
    let is_hidden = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    paths.retain(|path: &PathBuf| {
        !(is_hidden(path) || path.is_file() && has_extension(path, &NOTE_EXTENSIONS))
    });
    paths.sort();
    Ok(paths)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>, SeedError> {
    let paths = visible_entries(folder)?;
    if let Some(script) = paths.iter().find(|path| path.is_file() && has_extension(path, &["csh"]))
    {
        let cause = "a Cosmos DB Shell script (.csh) runs only when --seed names it, or the folder \
                     that it is in";
        return Err(SeedError::in_file(script)(cause));
    }
    Ok(paths)
}

fn expect_folder(path: &Path, layout: &str) -> Result<(), SeedError> {
    if path.is_dir() {
        Ok(())
    } else {
        Err(SeedError::in_file(path)(format!("this file is out of place: {layout}")))
    }
}
