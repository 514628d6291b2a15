//! Azure Resource Manager, as the Azure CLI, Terraform, Bicep and the management SDKs use it.
//!
//! It turns a verb, a path and a body into the engine's typed operations, and holds no rule of the
//! database. It knows no sockets or credentials, so a seed can use it before there is a server.
//! Every change is complete when its reply is given.
//!
//! A module imports only those above it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `error`, `identity` | Resource Manager's errors; the one tenant, and the ids of principals |
//! | `json`, `path` | Reading bodies; what a path is about |
//! | `plane` | The account, with what the server knows of it |
//! | `resources`, `roles` | Databases, containers and scripts; role definitions and assignments |
//! | `throughput`, `accounts` | Offers; accounts, with their properties and keys |
//! | `groups` | Subscriptions and resource groups |
//! | `routes` | Picks the operation for a request about a resource |
//! | `deployments` | Templates, whose resources go through those same routes |
//! | `manager` | The public face |

mod accounts;
mod deployments;
mod error;
mod groups;
mod identity;
mod json;
mod manager;
mod path;
mod plane;
mod resources;
mod roles;
mod routes;
mod throughput;

pub use error::Error;
pub use identity::{DEFAULT_NAME, SUBSCRIPTION, TENANT, principal_id};
pub use manager::ResourceManager;
pub use plane::{Keys, Reply, Site};
pub use roles::{named_assignment, named_role};
