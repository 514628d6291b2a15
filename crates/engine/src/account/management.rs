//! The operations that only the account's owner has, and that Azure offers through Resource Manager.

use std::sync::Arc;

use serde_json::Value;

use super::Account;
use crate::admin::properties;
use crate::ops::metadata::{self, Strictness};
use crate::{
    AccountOptions, Context, Declaration, RegionLayout, Result, RoleAssignment, RoleChange,
    RoleDefinition, access,
};

impl Account {
    pub fn options(&self) -> AccountOptions {
        self.shared.catalog().properties.options
    }

    /// Sets the options and the regions together. A change that is refused has no effect.
    pub fn configure(&self, options: AccountOptions, regions: &RegionLayout) -> Result<()> {
        properties::configure(&self.shared, options, regions)
    }

    /// As [`Self::declare`], but with none of the leniency that lets any export load.
    pub fn put_resource(&self, declaration: &Declaration) -> Result<()> {
        metadata::declare(&self.shared, declaration, Strictness::Request)
    }

    /// Whether the caller may read the account's own document.
    pub fn authorize_discovery(&self, context: &Context) -> Result<()> {
        access::authorize_discovery(&self.shared.catalog(), context, None)
    }

    /// The built-in roles come first.
    pub fn role_definitions(&self) -> Vec<Arc<RoleDefinition>> {
        self.shared.catalog().properties.roles.definitions.values().cloned().collect()
    }

    pub fn role_assignments(&self) -> Vec<Arc<RoleAssignment>> {
        self.shared.catalog().properties.roles.assignments.values().cloned().collect()
    }

    pub fn change_roles(&self, change: &RoleChange) -> Result<()> {
        properties::change_roles(&self.shared, change)
    }

    /// Keeps a document that the engine does not read, such as a resource group, or with `None`
    /// removes it. It is stored with the data, and follows snapshots and resets.
    pub fn annotate(&self, key: &str, document: Option<Value>) -> Result<()> {
        properties::annotate(&self.shared, key, document)
    }

    pub fn annotation(&self, key: &str) -> Option<Arc<Value>> {
        self.shared.catalog().properties.annotations.get(key).cloned()
    }

    /// The annotations whose keys start with `prefix`, in the order of their keys.
    pub fn annotations(&self, prefix: &str) -> Vec<(String, Arc<Value>)> {
        let catalog = self.shared.catalog();
        let from = catalog.properties.annotations.range(prefix.to_owned()..);
        let own = from.take_while(|(key, _)| key.starts_with(prefix));
        own.map(|(key, document)| (key.clone(), Arc::clone(document))).collect()
    }
}
