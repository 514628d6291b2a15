//! A resource token is a grant and a lifetime, signed with the account key. The server keeps no
//! list of them, so they outlive a restart, and changing the key revokes them all.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cosmolite_engine::{Error, Grant, Result, TokenMint};
use serde::{Deserialize, Serialize};

use super::{AccountKey, out_of_date, unauthorized};

const LIFETIME_SECS_DEFAULT: i64 = 60 * 60;
const LIFETIME_SECS_MAX: i64 = 24 * 60 * 60;

/// Its JSON starts with a brace and a signed request with a verb, so neither passes for the other.
#[derive(Serialize, Deserialize)]
struct Claims {
    grant: Grant,
    start: i64,
    expiry: i64,
    nonce: u64,
}

/// Makes the tokens of one reply.
pub(crate) struct ResourceTokenMint {
    key: AccountKey,
    start: i64,
    expiry: i64,
}

impl ResourceTokenMint {
    /// `lifetime` is the `x-ms-documentdb-expiry-seconds` header.
    pub(crate) fn new(key: &AccountKey, lifetime: Option<&str>, now: i64) -> Result<Self> {
        let seconds = lifetime.map_or(Some(LIFETIME_SECS_DEFAULT), |text| text.parse().ok());
        let seconds = seconds.filter(|seconds| (1..=LIFETIME_SECS_MAX).contains(seconds));
        let seconds = seconds.ok_or_else(|| {
            Error::plain_bad_request(format!(
                "The header 'x-ms-documentdb-expiry-seconds' must be a number from 1 to \
                 {LIFETIME_SECS_MAX}."
            ))
        })?;
        Ok(Self { key: key.clone(), start: now, expiry: now + seconds })
    }
}

impl TokenMint for ResourceTokenMint {
    fn mint(&self, grant: &Grant) -> String {
        let (grant, nonce) = (grant.clone(), fastrand::u64(..));
        let claims = Claims { grant, start: self.start, expiry: self.expiry, nonce };
        let claims = serde_json::to_vec(&claims).expect("claims hold only strings and numbers");
        let signature = URL_SAFE_NO_PAD.encode(self.key.sign(&claims));
        format!("type=resource&ver=1&sig={signature}.{}", URL_SAFE_NO_PAD.encode(claims))
    }
}

pub(super) fn verify(key: &AccountKey, token: &str, now: i64) -> Result<Grant> {
    let claims = signed_claims(key, token).ok_or_else(|| {
        unauthorized(
            "The input authorization token can't serve the request. The resource token is damaged \
             or was made with another account key.",
        )
    })?;
    if now > claims.expiry {
        return Err(out_of_date(claims.start, claims.expiry, now));
    }
    Ok(claims.grant)
}

fn signed_claims(key: &AccountKey, token: &str) -> Option<Claims> {
    let (signature, claims) = token.split_once('.')?;
    let signature = URL_SAFE_NO_PAD.decode(signature).ok()?;
    let claims = URL_SAFE_NO_PAD.decode(claims).ok().filter(|text| key.signed(text, &signature))?;
    serde_json::from_slice(&claims).ok()
}

#[cfg(test)]
mod tests {
    use cosmolite_engine::{PermissionMode, Status};
    use cosmolite_model::Rid;

    use super::*;

    fn grant(mode: PermissionMode) -> Grant {
        let permission = Rid::permission(Rid::user(Rid::database(1), 1), 1);
        Grant { permission, mode, resource: "dbs/d/colls/c".into(), key: None }
    }

    fn token(mode: PermissionMode, lifetime: Option<&str>) -> String {
        let mint = ResourceTokenMint::new(&AccountKey::default(), lifetime, 1000).unwrap();
        mint.mint(&grant(mode)).split_once("sig=").unwrap().1.to_owned()
    }

    fn check(token: &str, now: i64) -> Result<Grant, Status> {
        verify(&AccountKey::default(), token, now).map_err(|error| error.status)
    }

    #[test]
    fn a_token_lasts_an_hour_or_as_long_as_asked() {
        for (lifetime, expiry) in [(None, 4600), (Some("600"), 1600)] {
            let token = token(PermissionMode::Read, lifetime);
            assert_eq!(check(&token, expiry), Ok(grant(PermissionMode::Read)));
            assert_eq!(check(&token, expiry + 1), Err(Status::Forbidden));
        }
        for lifetime in ["0", "86401", "soon"] {
            assert!(ResourceTokenMint::new(&AccountKey::default(), Some(lifetime), 0).is_err());
        }
    }

    #[test]
    fn a_signature_holds_for_one_grant_and_one_key() {
        let (read, all) = (token(PermissionMode::Read, None), token(PermissionMode::All, None));
        let (signature, claims) = (read.split_once('.').unwrap().0, all.split_once('.').unwrap().1);
        assert_eq!(check(&format!("{signature}.{claims}"), 1000), Err(Status::Unauthorized));
        assert!(verify(&"b3RoZXI=".parse().unwrap(), &read, 1000).is_err());
    }
}
