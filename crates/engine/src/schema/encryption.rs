//! Client-side encryption. The service only keeps the wrapped keys and the list of encrypted paths.

use cosmolite_model::PropertyPath;
use serde_json::{Value, json};

use super::{Definition, distinct_paths, keyword, list, object, property_path};
use crate::{Error, Result};

const ALGORITHM: &str = "AEAD_AES_256_CBC_HMAC_SHA256";

/// The members of a client encryption key.
pub(crate) fn parse_key(body: &Value) -> Result<Value> {
    let required = |name: &str| match &body[name] {
        Value::Null => Err(Error::missing_property(name)),
        value => Ok(value),
    };
    let (wrapped, metadata) = (required("wrappedDataEncryptionKey")?, required("keyWrapMetadata")?);
    if wrapped.as_str().is_none_or(str::is_empty) {
        return Err(Error::invalid_input("'wrappedDataEncryptionKey' must be a string in base64"));
    }
    let algorithm = keyword(required("encryptionAlgorithm")?, "encryptionAlgorithm", &[ALGORITHM])?;
    Ok(json!({
        "encryptionAlgorithm": algorithm,
        "wrappedDataEncryptionKey": wrapped,
        "keyWrapMetadata": object(metadata, "keyWrapMetadata")?,
    }))
}

impl Definition {
    /// Checks the encryption policy of a new container, whose database may have a key of some id.
    pub(crate) fn check_encryption(&self, has_key: impl Fn(&str) -> bool) -> Result<()> {
        let policy = &self.members["clientEncryptionPolicy"];
        let entries = list(&policy["includedPaths"], "includedPaths")?;
        distinct_paths(entries, "Client Encryption Policy")?;
        let version = &policy["policyFormatVersion"];
        if !(version.is_null() || version == 1 || version == 2) {
            return Err(Error::invalid_input("'policyFormatVersion' must be 1 or 2"));
        }
        for entry in entries {
            let path = property_path(&entry["path"])?;
            if path.segments().len() > 1 {
                return Err(Error::invalid_input(format!(
                    "'{path}' cannot be encrypted, since it is not a property at the top level"
                )));
            }
            keyword(&entry["encryptionAlgorithm"], "encryptionAlgorithm", &[ALGORITHM])?;
            let kinds = ["Randomized", "Deterministic"];
            let kind = keyword(&entry["encryptionType"], "encryptionType", &kinds)?;
            if self.addresses_items(&path) && !(version == 2 && kind == "Deterministic") {
                return Err(Error::invalid_input(format!(
                    "'{path}' is the id or part of the partition key, so encrypting it needs \
                     policyFormatVersion 2 and the type Deterministic"
                )));
            }
            let id = entry["clientEncryptionKeyId"].as_str().unwrap_or_default();
            if !has_key(id) {
                let text = format!("ClientEncryptionKey with id '[{id}]' does not exist.");
                return Err(Error::bad_request(text));
            }
        }
        Ok(())
    }

    fn addresses_items(&self, path: &PropertyPath) -> bool {
        let name = &path.segments()[0];
        name == "id" || self.key.schema.paths.iter().any(|key| key.segments()[0] == *name)
    }
}
