//! Databases, containers, encryption keys and scripts. Each is the data plane's own document, in an envelope.

use cosmolite_engine::{ContainerPath, Declaration, MetadataFeed, Place, ScriptKind, Status};
use cosmolite_template::member;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::json::{optional, required, required_object, without_nulls};
use crate::path::ACCOUNT_TYPE;
use crate::plane::{Plane, Reply};

/// The databases of an account, the containers of a database, or one kind of a container's scripts.
pub(crate) struct Collection {
    id: String,
    pub(crate) kind: String,
    place: Place,
    feed: MetadataFeed,
}

impl Collection {
    /// `path` is below the account, and ends with the collection's word.
    pub(crate) fn at(account_id: &str, path: &[&str]) -> Option<Self> {
        let (place, feed) = match *path {
            ["sqlDatabases"] => (Place::Database, MetadataFeed::Databases),
            ["sqlDatabases", database, "containers"] => (
                Place::Container { database: database.into() },
                MetadataFeed::Containers { database: database.into() },
            ),
            ["sqlDatabases", database, "clientEncryptionKeys"] => (
                Place::EncryptionKey { database: database.into() },
                MetadataFeed::EncryptionKeys { database: database.into() },
            ),
            ["sqlDatabases", database, "containers", container, word] => {
                let kind = match word {
                    "storedProcedures" => ScriptKind::StoredProcedure,
                    "triggers" => ScriptKind::Trigger,
                    "userDefinedFunctions" => ScriptKind::Udf,
                    _ => return None,
                };
                (
                    Place::Script {
                        database: database.into(),
                        container: container.into(),
                        script: kind,
                    },
                    MetadataFeed::Scripts {
                        container: ContainerPath::by_id(database, container),
                        kind,
                    },
                )
            }
            _ => return None,
        };
        let words: Vec<_> = path.iter().copied().step_by(2).collect();
        let (id, kind) = (path.join("/"), words.join("/"));
        Some(Self {
            id: format!("{account_id}/{id}"),
            kind: format!("{ACCOUNT_TYPE}/{kind}"),
            place,
            feed,
        })
    }

    pub(crate) fn can_have_throughput(&self) -> bool {
        matches!(self.place, Place::Database | Place::Container { .. })
    }

    pub(crate) fn list(&self, plane: Plane<'_>) -> Result<Reply> {
        Ok(Reply::list(plane.list(&self.feed)?.into_iter().map(|it| self.envelope(it))))
    }

    pub(crate) fn get(&self, plane: Plane<'_>, name: &str) -> Result<Value> {
        match plane.read(self.feed.clone(), name) {
            Err(error) if error.status == Status::NotFound => {
                Err(Error::not_found(&format!("The resource {}/{name}", self.id)))
            }
            read => read.map(|document| self.envelope(document)),
        }
    }

    /// The replace of a container is whole, so what the body leaves out goes back to its default.
    pub(crate) fn put(&self, plane: Plane<'_>, name: &str, body: &Value) -> Result<Value> {
        let properties = required_object(body, "properties")?;
        let mut resource = without_nulls(required_object(properties, "resource")?);
        let id: String = required(&resource, "id")?;
        if id != name {
            return Err(Error::bad_request(format!(
                "Resource name {name} in request-uri does not match Resource name {id} in request-body."
            )));
        }
        if optional::<String>(&resource, "createMode")?
            .is_some_and(|it| it.eq_ignore_ascii_case("Restore"))
        {
            return Err(Error::unsupported("the restore of a deleted database or container"));
        }
        let options = member(properties, "options");
        let autoscale = member(options, "autoscaleSettings");
        resource[Declaration::MANUAL_THROUGHPUT] = optional::<i64>(options, "throughput")?.into();
        resource[Declaration::AUTOSCALE_THROUGHPUT] =
            optional::<i64>(autoscale, "maxThroughput")?.into();
        if !self.can_have_throughput() {
            resource[Declaration::MANUAL_THROUGHPUT].take();
            resource[Declaration::AUTOSCALE_THROUGHPUT].take();
        }
        resource["id"] = id.into();
        let declaration = Declaration { place: self.place.clone(), body: without_nulls(&resource) };
        plane.account.put_resource(&declaration)?;
        self.get(plane, name)
    }

    pub(crate) fn delete(&self, plane: Plane<'_>, name: &str) -> Result<()> {
        plane.delete(self.feed.clone(), name)
    }

    fn envelope(&self, mut document: Value) -> Value {
        if matches!(self.place, Place::Container { .. }) && document["uniqueKeyPolicy"].is_null() {
            document["uniqueKeyPolicy"] = json!({ "uniqueKeys": [] });
        }
        let name = document["id"].as_str().unwrap_or_default();
        let id = format!("{}/{name}", self.id);
        json!({ "id": id, "type": self.kind, "name": name, "properties": { "resource": document } })
    }
}
