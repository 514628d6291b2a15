//! An account key, and the HMAC that it signs with.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

/// The key that Microsoft publishes for its emulator, which samples and SDK tests assume.
const WELL_KNOWN_KEY: &str =
    "C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWEHLM+4QDU5DE2nQ9nDuVTqobD4b8mGGyPMbIZnqyMsEcaGQy67XIw/Jw==";

/// An account key. The default is the well-known one.
#[derive(Clone)]
pub struct AccountKey {
    text: Arc<str>,
    /// The MAC is keyed once, which halves the hashing for each request.
    mac: Hmac<Sha256>,
    read_only: OnceLock<Arc<AccountKey>>,
}

#[derive(Debug, thiserror::Error)]
#[error("a key is base64 text, such as `openssl rand -base64 33` prints")]
pub struct InvalidKey;

impl AccountKey {
    /// The key as it stands in a connection string.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_well_known(&self) -> bool {
        self.as_str() == WELL_KNOWN_KEY
    }

    /// The read-only key of an account that was given none. It does not lead back to this key.
    pub(super) fn derive_read_only(&self) -> &Self {
        self.read_only.get_or_init(|| {
            let halves = [b"read-only\x001", b"read-only\x002"].map(|label| self.sign(label));
            Arc::new(STANDARD.encode(halves.concat()).parse().expect("it has just been encoded"))
        })
    }

    pub(super) fn sign(&self, message: &[u8]) -> [u8; 32] {
        self.mac.clone().chain_update(message).finalize().into_bytes().into()
    }

    /// The check takes the same time wherever the signatures differ.
    pub(super) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        self.mac.clone().chain_update(message).verify_slice(signature).is_ok()
    }

    /// Whether `text` is this key, in a time that does not tell how much of it is.
    pub(super) fn is(&self, text: &[u8]) -> bool {
        self.signed(text, &self.sign(self.text.as_bytes()))
    }
}

impl FromStr for AccountKey {
    type Err = InvalidKey;

    fn from_str(text: &str) -> Result<Self, InvalidKey> {
        let bytes = STANDARD.decode(text).ok().filter(|key| !key.is_empty()).ok_or(InvalidKey)?;
        let mac = Hmac::new_from_slice(&bytes).map_err(|_| InvalidKey)?;
        Ok(Self { text: text.into(), mac, read_only: OnceLock::new() })
    }
}

impl Default for AccountKey {
    fn default() -> Self {
        WELL_KNOWN_KEY.parse().expect("the well-known key is base64")
    }
}

/// This keeps the key out of logs.
impl fmt::Debug for AccountKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AccountKey").finish_non_exhaustive()
    }
}
