//! What every route works on, and what it answers.

use cosmolite_engine::{
    Account, Context, MetadataAction, MetadataCall, MetadataFeed, MetadataOptions, Operation,
    Outcome, PageSize, Paging, Request, Status,
};
use serde_json::{Value, json};

use crate::error::{Error, Result};

/// What only the server knows of the account.
pub trait Site {
    /// The URL that the client has dialled, with a slash at its end.
    fn endpoint(&self) -> String;

    /// The URL of each region, in order of failover priority.
    fn region_endpoints(&self) -> Vec<String>;

    fn keys(&self) -> Keys;
}

pub struct Keys {
    pub read_write: String,
    pub read_only: String,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Reply {
    pub status: Status,
    pub body: Option<Value>,
    /// The path for the header `Azure-AsyncOperation`. Terraform waits ten seconds without one.
    pub operation: Option<String>,
}

impl Reply {
    pub(crate) const NO_CONTENT: Self =
        Self { status: Status::NoContent, body: None, operation: None };

    pub(crate) fn ok(body: Value) -> Self {
        Self { status: Status::Ok, body: Some(body), operation: None }
    }

    pub(crate) fn list(resources: impl IntoIterator<Item = Value>) -> Self {
        Self::ok(json!({ "value": resources.into_iter().collect::<Value>() }))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Plane<'a> {
    pub(crate) account: &'a Account,
    pub(crate) site: &'a dyn Site,
}

impl Plane<'_> {
    /// Runs an operation of the data plane as the account's owner.
    pub(crate) fn run(
        &self,
        feed: MetadataFeed,
        action: MetadataAction,
        options: MetadataOptions,
    ) -> Result<Outcome> {
        Ok(self.execute(MetadataCall { feed, action, options }).result?)
    }

    /// As [`Self::run`], with the receipt.
    pub(crate) fn execute(&self, call: MetadataCall) -> cosmolite_engine::Reply {
        let context = Context { is_operator: true, ..Context::default() };
        self.account.execute(&Request { operation: Operation::Metadata(call), context })
    }

    pub(crate) fn read(&self, feed: MetadataFeed, id: &str) -> Result<Value> {
        let read = MetadataAction::Read { name: id.into() };
        match self.run(feed, read, MetadataOptions::default())? {
            Outcome::Resource(reply) => from_engine(reply.document.as_str()),
            _ => Err(Error::not_found(id)),
        }
    }

    pub(crate) fn list(&self, feed: &MetadataFeed) -> Result<Vec<Value>> {
        let (mut all, mut paging) =
            (Vec::new(), Paging { size: PageSize::of(1000), continuation: None });
        loop {
            let list = MetadataAction::List { paging: paging.clone() };
            let Outcome::Page(page) = self.run(feed.clone(), list, MetadataOptions::default())?
            else {
                return Ok(all);
            };
            if let Value::Array(rows) = from_engine(&format!("[{}]", page.rows))? {
                all.extend(rows);
            }
            paging.continuation = page.continuation;
            if paging.continuation.is_none() {
                return Ok(all);
            }
        }
    }

    /// What is not there counts as deleted.
    pub(crate) fn delete(&self, feed: MetadataFeed, id: &str) -> Result<()> {
        match self.run(feed, MetadataAction::Delete { name: id.into() }, MetadataOptions::default())
        {
            Err(error) if error.status != Status::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    /// The location of the first write region, as a group or a deployment states it.
    pub(crate) fn location(&self) -> String {
        cosmolite_engine::region_label(&self.account.topology().regions[0].name)
    }
}

fn from_engine(json: &str) -> Result<Value> {
    serde_json::from_str(json).map_err(|error| Error::bad_request(error.to_string()))
}
