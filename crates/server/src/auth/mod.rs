//! Checks a request's credential and says whose it is. What that principal may do is for the
//! engine to decide. Tokens follow real time. A signature may follow the emulator's clock as well.

pub(crate) mod browser;
mod entra;
mod issuer;
mod key;
mod resource_token;
mod signature;

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use cosmolite_engine::{Account, Error, Principal, Result, Status};
use cosmolite_management::{DEFAULT_NAME, Keys, principal_id};
use percent_encoding::percent_decode_str;
use smallvec::SmallVec;

pub(crate) use self::issuer::TokenRequest;
pub use self::key::{AccountKey, InvalidKey};
pub(crate) use self::resource_token::ResourceTokenMint;
use crate::protocol::{Call, Caller};

/// An HTTP date has four digits for its year.
const HTTP_DATE_SECS_MAX: i64 = 253_402_300_799;

/// The credentials that the account accepts.
#[derive(Clone, Debug, Default)]
pub struct Credentials {
    pub key: AccountKey,
    /// Without one, the read-only key follows from the account key.
    pub read_only_key: Option<AccountKey>,
    /// The account takes any unexpired JWT for an Entra ID token, whoever signed it.
    pub entra_skip_signature_check: bool,
}

impl Credentials {
    /// `account` is asked only for its clock.
    pub(crate) fn authenticate(&self, call: &Call<'_>, account: &Account) -> Result<Caller> {
        let now = real_time();
        let header = call.headers.authorization.ok_or_else(|| {
            unauthorized(
                "Required Header authorization is missing. Ensure a valid Authorization token is \
                 passed.",
            )
        })?;
        // SDKs percent-encode the header, except that JavaScript leaves Entra ID tokens as they are.
        let header: SmallVec<[u8; 128]> = percent_decode_str(header).collect();
        let header = str::from_utf8(&header).unwrap_or_default();
        let (mut kind, mut version, mut signature) = (None, None, None);
        for pair in header.split('&') {
            kind = kind.or(pair.strip_prefix("type="));
            version = version.or(pair.strip_prefix("ver="));
            signature = signature.or(pair.strip_prefix("sig="));
        }
        let principal = match (kind, version, signature) {
            (Some("master"), Some(_), Some(signature)) => {
                signature::verify(self, call, signature, now, || account.clock().now.into())
            }
            (Some("resource"), Some(_), Some(token)) => {
                resource_token::verify(&self.key, token, now).map(Principal::ResourceToken)
            }
            (Some("aad"), Some(_), Some(jwt)) => {
                let identity = entra::verify(self, jwt, now)?;
                return Ok(Caller { principal: Principal::Entra, identity });
            }
            _ => Err(unauthorized(
                "The Authorization header is not in the form 'type=...&ver=...&sig=...', with the \
                 type 'master', 'resource' or 'aad'.",
            )),
        };
        principal.map(|principal| Caller { principal, identity: None })
    }

    /// Whether the call is signed with a key, and the signature covers this very path.
    pub(crate) fn is_signed_for(&self, call: &Call<'_>, account: &Account) -> bool {
        let principal = self.authenticate(call, account).map(|caller| caller.principal);
        matches!(principal, Ok(Principal::MasterKey | Principal::ReadOnlyKey))
    }

    /// The control API takes the account key itself, so that `curl` is enough to call it.
    pub(crate) fn check_bearer(&self, header: Option<&str>) -> Result<()> {
        match bearer(header) {
            Some(key) if self.key.is(key.as_bytes()) => Ok(()),
            _ => Err(unauthorized("The control API needs 'Authorization: Bearer <account key>'.")),
        }
    }

    /// The principal id of a caller that may use Resource Manager. That hands out the account key,
    /// so it takes only the key itself, or a token that was issued here.
    pub(crate) fn manager(&self, header: Option<&str>) -> Option<String> {
        match bearer(header)? {
            key if self.key.is(key.as_bytes()) => Some(principal_id(DEFAULT_NAME)),
            jwt => entra::verify(self, jwt, real_time()).ok()?.map(String::from),
        }
    }

    /// Whether a client with this secret gets a token.
    pub(crate) fn accepts_secret(&self, secret: &str) -> bool {
        self.key.is_well_known() || self.key.is(secret.as_bytes())
    }

    /// The keys that Resource Manager lists.
    pub fn keys(&self) -> Keys {
        let [read_write, read_only] =
            [&self.key, self.read_only()].map(|it| it.as_str().to_owned());
        Keys { read_write, read_only }
    }

    fn read_only(&self) -> &AccountKey {
        self.read_only_key.as_ref().unwrap_or_else(|| self.key.derive_read_only())
    }
}

fn bearer(header: Option<&str>) -> Option<&str> {
    let (scheme, credential) = header?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("Bearer").then(|| credential.trim())
}

/// The time is in Unix seconds.
pub(crate) fn real_time() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
}

fn unauthorized(text: impl Into<String>) -> Error {
    Error::plain(Status::Unauthorized, text)
}

/// Refuses a genuine signature or resource token that is used too early or too late.
fn out_of_date(start: i64, expiry: i64, now: i64) -> Error {
    let [start, expiry, now] = [start, expiry, now].map(|seconds| {
        let since_epoch = Duration::from_secs(seconds.clamp(0, HTTP_DATE_SECS_MAX).cast_unsigned());
        httpdate::fmt_http_date(UNIX_EPOCH + since_epoch)
    });
    let text = format!(
        "The authorization token is not valid at the current time. Please create another token \
         and retry (token start time: {start}, token expiry time: {expiry}, current server time: \
         {now})."
    );
    Error::plain(Status::Forbidden, text)
}
