//! The directory that the emulator stands in for.

use cosmolite_model::Guid;

/// Any tenant and any subscription are accepted. These are the ones that are listed.
pub const TENANT: &str = "11111111-1111-4111-8111-111111111111";
pub const SUBSCRIPTION: &str = "22222222-2222-4222-8222-222222222222";

/// The name of the account that answers in every group, of the group that a seed deploys to, and
/// of the client that is assumed when none is named.
pub const DEFAULT_NAME: &str = "cosmolite";

/// A client whose id is a GUID has that as its principal id. Any other name gets a GUID of its own,
/// which is the same in every run.
pub fn principal_id(client: &str) -> String {
    match Guid::parse(client) {
        Some(guid) => guid.to_string(),
        None => cosmolite_template::guid(&format!("principal-{}", client.to_lowercase())),
    }
}
