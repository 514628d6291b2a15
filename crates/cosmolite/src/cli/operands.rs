//! The words after a subcommand. A container is `DB CONTAINER` or `DB/CONTAINER`, since no id can
//! hold a slash.

use std::collections::VecDeque;
use std::fmt::{self, Display};

use anyhow::{Error, Result};
use clap::error::ErrorKind;

#[derive(Clone)]
pub(super) struct ContainerName {
    pub(super) database: String,
    pub(super) container: String,
}

impl ContainerName {
    /// Its path in the REST API, and then `rest`.
    pub(super) fn path<'a>(&'a self, rest: &[&'a str]) -> Vec<&'a str> {
        [&["dbs", &self.database, "colls", &self.container], rest].concat()
    }
}

impl Display for ContainerName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.database, self.container)
    }
}

pub(super) enum Place {
    Database(String),
    Container(ContainerName),
}

pub(super) struct Operands(VecDeque<String>);

impl Operands {
    pub(super) fn new(words: Vec<String>) -> Self {
        Self(words.into())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn place(&mut self) -> Result<Place> {
        let first = self.required("a database")?;
        let (database, container) = match first.split_once('/') {
            Some((database, container)) => (database.to_owned(), Some(container.to_owned())),
            None => (first.clone(), self.optional()),
        };
        let is_id = |id: &String| !id.is_empty() && !id.contains('/');
        if !is_id(&database) || !container.iter().all(is_id) {
            return Err(misuse(format!(
                "expected DB/CONTAINER, such as shop/orders, at '{first}'"
            )));
        }
        Ok(match container {
            Some(container) => Place::Container(ContainerName { database, container }),
            None => Place::Database(database),
        })
    }

    pub(super) fn container(&mut self) -> Result<ContainerName> {
        match self.place()? {
            Place::Container(name) => Ok(name),
            Place::Database(id) => Err(misuse(format!("name a container, as in {id}/CONTAINER"))),
        }
    }

    pub(super) fn optional(&mut self) -> Option<String> {
        self.0.pop_front()
    }

    pub(super) fn required(&mut self, what: &str) -> Result<String> {
        self.optional().ok_or_else(|| misuse(format!("{what} is missing")))
    }

    pub(super) fn rest(self) -> Vec<String> {
        self.0.into()
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.optional().map_or(Ok(()), |word| {
            Err(misuse(format!("unexpected argument '{word}'; put text with spaces in quotes")))
        })
    }
}

/// An error that ends the command as a bad flag does.
pub(super) fn misuse(message: impl Display) -> Error {
    let message = format!("{message}\n\nFor more information, try '--help'.\n");
    clap::Error::raw(ErrorKind::InvalidValue, message).into()
}
