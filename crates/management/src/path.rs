//! What a path is about. Its fixed words have no case, and its names keep theirs.

pub(crate) use cosmolite_template::GROUP_TYPE;
use cosmolite_template::Scope;

pub(crate) const ACCOUNT_TYPE: &str = "Microsoft.DocumentDB/databaseAccounts";

/// The fixed words, as replies spell them.
#[rustfmt::skip]
const WORDS: [&str; 32] = [
    "subscriptions", "tenants", "locations", "resourceGroups", "resources", "providers", "register",
    "Microsoft.DocumentDB", "Microsoft.Resources", "databaseAccounts", "databaseAccountNames",
    "listKeys", "readonlykeys", "listConnectionStrings", "failoverPriorityChange", "offlineRegion",
    "onlineRegion", "sqlDatabases", "containers", "storedProcedures", "triggers",
    "userDefinedFunctions", "throughputSettings", "migrateToAutoscale", "migrateToManualThroughput",
    "sqlRoleDefinitions", "sqlRoleAssignments", "deployments", "validate", "operations",
    "operationStatuses", "operationsStatus",
];

/// The segments with every fixed word spelled as in [`WORDS`], so that they can be matched. Words
/// and names take turns, and a provider's namespace stands where a name would.
pub(crate) fn normalize<'a>(segments: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut normal = Vec::new();
    for segment in segments.into_iter().filter(|segment| !segment.is_empty()) {
        let is_word = normal.len() % 2 == 0 || normal.last() == Some(&"providers");
        let word = WORDS.into_iter().find(|word| is_word && word.eq_ignore_ascii_case(segment));
        normal.push(word.unwrap_or(segment));
    }
    normal
}

/// The subscription and the group that a path starts with, and the rest of it.
pub(crate) fn split_scope<'a, 'b>(segments: &'a [&'b str]) -> Option<(Scope, &'a [&'b str])> {
    let (subscription, group, rest) = match segments {
        ["subscriptions", id, "resourceGroups", group, rest @ ..] => (id, Some(group), rest),
        ["subscriptions", id, rest @ ..] => (id, None, rest),
        _ => return None,
    };
    let group = group.map(|name| (*name).to_owned());
    Some((Scope { subscription: (*subscription).to_owned(), group }, rest))
}

/// The key of the annotation that holds a resource.
pub(crate) fn key(id: &str) -> String {
    id.to_lowercase()
}
