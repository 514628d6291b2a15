//! The Entra ID tokens that the emulator issues. They are signed with the account key, so they
//! outlive a restart, and they follow real time, as the clients that renew them do.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cosmolite_management::principal_id;
use serde_json::json;

use super::{AccountKey, real_time};

/// This keeps a token's signature from standing for anything else that the key signs.
const DOMAIN: &str = "entra\0";

pub(crate) struct TokenRequest<'a> {
    pub(crate) issuer: &'a str,
    pub(crate) tenant: &'a str,
    pub(crate) client: &'a str,
    pub(crate) audience: &'a str,
    pub(crate) lifetime_secs: u32,
}

pub(crate) struct Token {
    pub(crate) jwt: String,
    pub(crate) principal_id: String,
    /// The time is in Unix seconds.
    pub(crate) expires_on: i64,
}

impl TokenRequest<'_> {
    pub(crate) const USUAL_LIFETIME_SECS: u32 = 3600;

    pub(crate) fn issue(&self, key: &AccountKey) -> Token {
        let (now, principal_id) = (real_time(), principal_id(self.client));
        let expires_on = now + i64::from(self.lifetime_secs);
        let claims = json!({
            "aud": self.audience,
            "iss": self.issuer,
            "iat": now,
            "nbf": now,
            "exp": expires_on,
            "tid": self.tenant,
            "appid": self.client,
            "oid": principal_id,
            "sub": principal_id,
        });
        let parts = [json!({ "typ": "JWT", "alg": "HS256" }), claims];
        let signed = parts.map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let signature = URL_SAFE_NO_PAD.encode(key.sign(format!("{DOMAIN}{signed}").as_bytes()));
        Token { jwt: format!("{signed}.{signature}"), principal_id, expires_on }
    }
}

/// `signed` is a token's first two parts.
pub(super) fn has_signed(key: &AccountKey, signed: &str, signature: &[u8]) -> bool {
    key.signed(format!("{DOMAIN}{signed}").as_bytes(), signature)
}
