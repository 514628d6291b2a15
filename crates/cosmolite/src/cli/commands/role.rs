//! `cosmolite role` and `cosmolite token`: who may do what with an Entra ID token.

use anyhow::Result;
use cosmolite_engine::{RoleAssignment, RoleDefinition, RoleScope};
use cosmolite_management::DEFAULT_NAME;
use http::Method;
use serde::Deserialize;
use serde_json::json;

use crate::cli::client::{Client, route};
use crate::cli::flags::parse_scope;
use crate::cli::table;
use crate::cli::time::parse_duration;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the roles, and who has them
    List,
    /// Give a principal a role
    Assign {
        /// A GUID, or any name that a client signs in with
        principal: String,
        /// reader, contributor, or the name of a custom role
        role: String,
        /// Where it holds [default: the whole account]
        #[arg(value_name = "DB[/CONTAINER]", value_parser = parse_scope)]
        scope: Option<RoleScope>,
    },
    /// Take away all the roles of a principal, or the assignment with that id
    Unassign { principal: String },
    /// Create or replace a custom role
    Define {
        name: String,
        /// Such as readMetadata, read, upsert, executeQuery or 'items/*'
        #[arg(value_name = "ACTION", required = true)]
        actions: Vec<String>,
    },
    /// Delete a custom role
    Undefine { name: String },
}

#[derive(clap::Args)]
pub(crate) struct TokenArgs {
    /// A GUID, or any name
    #[arg(env = "COSMOLITE_CLIENT_ID", default_value = DEFAULT_NAME)]
    principal: String,
    /// How long it lasts in real time, such as 90 or 8h
    #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = parse_duration)]
    lifetime: u32,
    /// Print the principal's GUID instead, which a template wants for a role assignment
    #[arg(long)]
    principal_id: bool,
}

#[derive(Deserialize)]
struct Listing {
    definitions: Vec<RoleDefinition>,
    assignments: Vec<RoleAssignment>,
}

#[derive(Deserialize)]
struct Issued {
    token: String,
}

pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    let action = args.action.unwrap_or(Action::List);
    let (method, path, body): (_, &[&str], _) = match &action {
        Action::List => (Method::GET, &[], None),
        Action::Assign { principal, role, scope } => {
            let body = json!({ "principal": principal, "role": role, "scope": scope.clone().unwrap_or_default() });
            (Method::POST, &["assignments"], Some(body))
        }
        Action::Unassign { principal } => (Method::DELETE, &["assignments", principal], None),
        Action::Define { name, actions } => {
            (Method::POST, &["definitions"], Some(json!({ "name": name, "actions": actions })))
        }
        Action::Undefine { name } => (Method::DELETE, &["definitions", name], None),
    };
    let listing = client.control(method, &route(&[&["roles"], path].concat()), body).await?;
    Ok(tables(&listing))
}

pub(super) async fn token(client: &Client, args: TokenArgs) -> Result<String> {
    if args.principal_id {
        return Ok(cosmolite_management::principal_id(&args.principal) + "\n");
    }
    let body = json!({ "principal": args.principal, "lifetimeSeconds": args.lifetime });
    let Issued { token } = client.control(Method::POST, "tokens", Some(body)).await?;
    Ok(token + "\n")
}

fn tables(Listing { definitions, assignments }: &Listing) -> String {
    let role = |role: &RoleDefinition| {
        let short = |name: String| {
            let kept = if name.ends_with('*') { 2 } else { 1 };
            let segments: Vec<_> = name.split('/').collect();
            segments[segments.len() - kept..].join("/")
        };
        let actions: Vec<_> = role.actions.iter().map(|action| short(action.to_string())).collect();
        [role.name.clone(), actions.join(" ")]
    };
    let assignment = |it: &RoleAssignment| {
        let role = definitions.iter().find(|role| role.id == it.role_id);
        let name = role.map_or(&it.role_id, |role| &role.name);
        [it.principal_id.clone(), name.clone(), it.scope.to_string(), it.id.clone()]
    };
    let held = match assignments.is_empty() {
        true => "No role is assigned.\n".to_owned(),
        false => table::with_headings(
            ["PRINCIPAL", "ROLE", "SCOPE", "ID"],
            assignments.iter().map(assignment),
            4,
        ),
    };
    table::with_headings(["ROLE", "ACTIONS"], definitions.iter().map(role), 2) + "\n" + &held
}
