//! Runs the Cosmos DB Shell scripts (`.csh`) that Microsoft's Linux image starts from.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cosmolite_engine::{Account, ContainerPath, Declaration, Place, QueryRequest};
use serde_json::{Value, json};

use super::error::SeedError;
use super::item_file::ItemFile;
use super::layout::{has_extension, key_definition};
use super::statements::{Statement, Statements};
use super::text;

/// The shell takes this throughput when a script gives a scale and no number.
const DEFAULT_RU: u32 = 1000;
const DATABASE: [&str; 2] = ["database", "db"];
const CONTAINER: [&str; 2] = ["container", "con"];

/// Scripts in the order of their names. Each goes on in the place where the last one ended.
pub struct Scripts(Vec<PathBuf>);

impl Scripts {
    /// The script at that path, or those in that folder. `None` if there are none.
    pub fn find(path: &Path) -> Option<Self> {
        let entries = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_script = |path: &PathBuf| {
            let is_hidden = path.file_name().is_some_and(|it| it.as_encoded_bytes()[0] == b'.');
            has_extension(path, &["csh"]) && path.is_file() && !is_hidden
        };
        let mut scripts: Vec<_> = entries.chain([path.to_owned()]).filter(is_script).collect();
        scripts.sort();
        (!scripts.is_empty()).then_some(Self(scripts))
    }

    pub fn run(&self, account: &Account) -> Result<(), SeedError> {
        let mut shell = Shell { account, location: Vec::new() };
        self.0.iter().try_for_each(|script| {
            let text = text::read(script)?;
            let mut statements = Statements::new(&text);
            shell.run_all(&mut statements).map_err(|error| SeedError {
                line: Some(statements.line()),
                ..SeedError::in_file(script)(format!("{error:#}"))
            })
        })
    }
}

struct Shell<'a> {
    account: &'a Account,
    /// The database and then the container that `cd` has entered.
    location: Vec<String>,
}

impl Statement {
    fn option(&mut self, names: [&str; 2]) -> Option<String> {
        let at = self.options.iter().position(|(name, _)| names.contains(&name.as_str()))?;
        Some(self.options.remove(at).1)
    }

    fn word(&mut self) -> Option<String> {
        (!self.words.is_empty()).then(|| self.words.remove(0))
    }
}

impl Shell<'_> {
    fn run_all(&mut self, statements: &mut Statements<'_>) -> Result<()> {
        while let Some(mut statement) = statements.read()? {
            let command = statement.command.clone();
            match command.as_str() {
                "mkdb" => self.make_database(&mut statement)?,
                "mkcon" => self.make_container(&mut statement)?,
                "mkitem" => self.make_items(&mut statement)?,
                "cd" => self.change_location(&mut statement)?,
                "query" => self.query(&mut statement)?,
                "echo" => {
                    tracing::info!("{}", statement.words.join(" "));
                    statement.words.clear();
                }
                _ => bail!(
                    "Cosmolite does not run '{command}', only mkdb, mkcon, mkitem, cd, query and echo"
                ),
            }
            let options = statement.options.iter().map(|(name, _)| name);
            if let Some(unused) = options.chain(&statement.words).next() {
                bail!("Cosmolite's {command} does not take '{unused}'");
            }
        }
        Ok(())
    }

    fn make_database(&self, statement: &mut Statement) -> Result<()> {
        Ok(self.account.declare(&Declaration { place: Place::Database, body: body(statement)? })?)
    }

    fn make_container(&self, statement: &mut Statement) -> Result<()> {
        let (database, mut body) = (self.level(statement, DATABASE, 0)?, body(statement)?);
        let key = statement.word().context("mkcon needs the path of a partition key")?;
        let paths = |list: &str| list.split(',').map(|it| it.trim().to_owned()).collect::<Vec<_>>();
        body["partitionKey"] = key_definition(&paths(&key));
        if let Some(unique) = statement.word().or(statement.option(["unique_key"; 2])) {
            body["uniqueKeyPolicy"] = json!({ "uniqueKeys": [{ "paths": paths(&unique) }] });
        }
        if let Some(policy) = statement.option(["index_policy", "ip"]) {
            body["indexingPolicy"] = policy.parse().context("the index policy is not JSON")?;
        }
        Ok(self.account.declare(&Declaration { place: Place::Container { database }, body })?)
    }

    fn make_items(&self, statement: &mut Statement) -> Result<()> {
        let path = self.container(statement)?;
        // Loading always replaces an item that has the same id.
        statement.option(["force", "upsert"]);
        let json = statement.word().context("mkitem needs an item, as JSON")?;
        Ok(ItemFile::from_reader("mkitem", json.as_bytes())?.load_into(
            self.account,
            &path,
            false,
        )?)
    }

    /// Scripts end with a query to show that they have worked. It is not charged.
    fn query(&self, statement: &mut Statement) -> Result<()> {
        let path = self.container(statement)?;
        let text = statement.word().context("query needs the text of a query")?;
        let body = json!({ "query": text }).to_string().into();
        let request = QueryRequest { body, cross_partition: true, ..QueryRequest::default() };
        let outcome = self.account.explain(&path, &request)?;
        outcome.refusal.map_or(Ok(()), |cause| Err(anyhow!(cause)))?;
        tracing::info!("{text}: {} rows", outcome.items_returned);
        Ok(())
    }

    fn container(&self, statement: &mut Statement) -> Result<ContainerPath> {
        let database = self.level(statement, DATABASE, 0)?;
        Ok(ContainerPath::by_id(&database, &self.level(statement, CONTAINER, 1)?))
    }

    fn change_location(&mut self, statement: &mut Statement) -> Result<()> {
        statement.option(["quiet", "q"]);
        let (database, container) = (statement.option(DATABASE), statement.option(CONTAINER));
        let path = match (statement.word(), database, container) {
            (Some(path), ..) => path,
            (None, None, Some(container)) => {
                format!("/{}/{container}", self.level(statement, DATABASE, 0)?)
            }
            (None, database, container) => {
                format!("/{}/{}", database.unwrap_or_default(), container.unwrap_or_default())
            }
        };
        if path.starts_with('/') {
            self.location.clear();
        }
        for step in path.split('/').filter(|step| !matches!(*step, "" | ".")) {
            match step {
                ".." => drop(self.location.pop()),
                _ => self.location.push(step.to_owned()),
            }
        }
        ensure!(self.location.len() <= 2, "'{path}' leads below a container");
        Ok(())
    }

    /// The database or the container that a command works in.
    fn level(&self, statement: &mut Statement, names: [&str; 2], depth: usize) -> Result<String> {
        let named = statement.option(names).or_else(|| self.location.get(depth).cloned());
        named.with_context(|| format!("give --{0}, or cd into a {0} first", names[0]))
    }
}

/// The id and the throughput of a database or a container.
fn body(statement: &mut Statement) -> Result<Value> {
    let mut body = json!({ "id": statement.word().context("the name is missing")? });
    let (scale, ru) = (statement.option(["scale", "s"]), statement.option(["ru"; 2]));
    if scale.is_some() || ru.is_some() {
        let member = match scale.unwrap_or_default().to_lowercase().as_str() {
            "manual" | "m" => Declaration::MANUAL_THROUGHPUT,
            _ => Declaration::AUTOSCALE_THROUGHPUT,
        };
        body[member] =
            ru.map_or(Ok(DEFAULT_RU), |ru| ru.parse()).context("ru is no number")?.into();
    }
    Ok(body)
}
