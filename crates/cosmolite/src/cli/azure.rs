//! Points the Azure CLI, Terraform and the SDKs' credentials at an emulator.
//!
//! The Azure CLI gets a configuration folder of its own, in which it is signed in already. So no
//! real login is read or changed.

use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{self, Path};

use anyhow::{Context, Result};
use cosmolite::AccountKey;
use cosmolite_management::{DEFAULT_NAME, SUBSCRIPTION, TENANT, principal_id};
use serde_json::json;

use super::trust;

const CLI_SETTINGS: &str = "\
[cloud]
name = cosmolite

[core]
instance_discovery = false
encrypt_token_cache = false
collect_telemetry = false
survey_message = false
first_run = yes

[bicep]
use_binary_from_path = true
check_version = false
";

#[derive(clap::Args)]
pub(super) struct ClientFlag {
    /// Whom the Azure CLI, Terraform and the SDKs' credentials sign in as: a GUID or any name
    #[arg(long, env = "COSMOLITE_CLIENT_ID", value_name = "PRINCIPAL", default_value = DEFAULT_NAME)]
    pub(super) client_id: String,
}

pub(super) struct Cloud<'a> {
    /// The host and the port, as in `localhost:8081`.
    pub(super) authority: &'a str,
    pub(super) key: &'a AccountKey,
    pub(super) certificate_pem: &'a str,
    pub(super) client: &'a str,
}

impl Cloud<'_> {
    /// Fills `folder` with the files that the variables name.
    pub(super) fn variables(&self, folder: &Path) -> Result<Vec<(&'static str, OsString)>> {
        let folder = path::absolute(folder)?;
        let failure = || format!("cannot write the Azure CLI's settings to {}", folder.display());
        self.write_files(&folder).with_context(failure)?;
        let (client, secret) = (principal_id(self.client), self.key.as_str());
        let texts = [
            ("ARM_METADATA_HOSTNAME", self.authority),
            ("ARM_TENANT_ID", TENANT),
            ("ARM_SUBSCRIPTION_ID", SUBSCRIPTION),
            ("ARM_CLIENT_ID", &client),
            ("ARM_CLIENT_SECRET", secret),
            ("ARM_RESOURCE_PROVIDER_REGISTRATIONS", "none"),
            ("ARM_USE_CLI", "false"),
            ("ARM_USE_MSI", "false"),
            ("ARM_USE_OIDC", "false"),
            ("GO_AZURE_SDK_SKIP_POLLING_DELAY", "true"),
            ("AZURE_AUTHORITY_HOST", &self.url()),
            // With any other tenant, an SDK first asks Microsoft whether it knows the authority.
            ("AZURE_TENANT_ID", "adfs"),
            ("AZURE_SUBSCRIPTION_ID", SUBSCRIPTION),
            ("AZURE_CLIENT_ID", &client),
            ("AZURE_CLIENT_SECRET", secret),
            ("IDENTITY_ENDPOINT", &format!("http://{}/msi/token/{client}", self.authority)),
            ("IDENTITY_HEADER", secret),
        ];
        let roots = ["REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"];
        let paths = roots.map(|name| (name, folder.join("roots.pem").into()));
        let texts = texts.into_iter().map(|(name, text)| (name, text.into()));
        Ok([("AZURE_CONFIG_DIR", folder.into())].into_iter().chain(paths).chain(texts).collect())
    }

    fn url(&self) -> String {
        format!("https://{}", self.authority)
    }

    fn write_files(&self, folder: &Path) -> io::Result<()> {
        let (url, client) = (self.url(), principal_id(self.client));
        let endpoints = [
            "resource_manager",
            "management",
            "active_directory_resource_id",
            "microsoft_graph_resource_id",
        ];
        let endpoints = endpoints.map(|name| format!("endpoint_{name} = {url}/\n")).concat();
        let cloud = format!(
            "[cosmolite]\n{endpoints}endpoint_active_directory = {url}\nprofile = latest\nsubscription = {SUBSCRIPTION}\n"
        );
        let profile = json!({ "installationId": client, "subscriptions": [{
            "id": SUBSCRIPTION,
            "name": "Cosmolite",
            "state": "Enabled",
            "user": { "name": client, "type": "servicePrincipal" },
            "isDefault": true,
            "tenantId": TENANT,
            "environmentName": "cosmolite",
        }]});
        let secrets =
            json!([{ "client_id": client, "tenant": TENANT, "client_secret": self.key.as_str() }]);

        create_private_folder(folder)?;
        // A token in there may be from before a change of the key.
        fs::remove_file(folder.join("msal_token_cache.json")).or_else(|error| {
            if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) }
        })?;
        let files = [
            ("roots.pem", trust::with_system_roots(self.certificate_pem)),
            ("config", CLI_SETTINGS.to_owned()),
            ("clouds.config", cloud),
            ("azureProfile.json", profile.to_string()),
            ("service_principal_entries.json", secrets.to_string()),
        ];
        files.into_iter().try_for_each(|(name, content)| fs::write(folder.join(name), content))
    }
}

/// The folder holds the account key. On Windows a user's data folder is private already.
fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
