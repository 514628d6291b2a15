//! Entra ID tokens. Checking a real one would take a call to Microsoft for its keys, so we accept
//! our own, and the home-made form of Microsoft's emulator, whose third part is the account key.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cosmolite_engine::Result;
use cosmolite_model::Text;
use serde_json::{Map, Value};

use super::{Credentials, issuer, unauthorized};

const ISSUER_PREFIX: &str = "https://sts.fake-issuer.net/";
const AUDIENCE: &str = "https://localhost.localhost";
/// How far ahead of ours the issuer's clock may be.
const SKEW_SECS: i64 = 5 * 60;

/// What is wrong with a token. The value is the service's substatus.
#[derive(Clone, Copy)]
enum Defect {
    Format = 5003,
    Signature = 5004,
    NotYetValid = 5005,
    Expired = 5006,
    Issuer = 5007,
    Audience = 5008,
}

/// Returns the principal id, if the token is one of our own.
pub(super) fn verify(credentials: &Credentials, jwt: &str, now: i64) -> Result<Option<Text>> {
    check(credentials, jwt, now).map_err(|defect| {
        let cause = match defect {
            Defect::Format => "is not a JWT with an 'exp' claim".to_owned(),
            Defect::Signature => {
                "was not issued by this emulator, and does not have the account key as its third \
                 part. To accept tokens from a real credential, use --entra-skip-signature-check"
                    .to_owned()
            }
            Defect::NotYetValid => "is not yet valid".to_owned(),
            Defect::Expired => "has expired".to_owned(),
            Defect::Issuer => format!("was not issued by an authority under {ISSUER_PREFIX}"),
            Defect::Audience => format!("is not intended for {AUDIENCE}"),
        };
        unauthorized(format!("Request blocked by Auth: Provided AAD token {cause}."))
            .with_substatus(defect as u32)
    })
}

fn check(credentials: &Credentials, jwt: &str, now: i64) -> Result<Option<Text>, Defect> {
    let require = |holds: bool, defect| if holds { Ok(()) } else { Err(defect) };
    let (claims, signature) = parse(jwt).ok_or(Defect::Format)?;
    let time = |name| claims.get(name).and_then(Value::as_f64).map(|seconds| seconds as i64);
    let text = |name| claims.get(name).and_then(Value::as_str).unwrap_or_default();
    let expiry = time("exp").ok_or(Defect::Format)?;

    let (signed, _) = jwt.rsplit_once('.').ok_or(Defect::Format)?;
    let is_ours = issuer::has_signed(&credentials.key, signed, &signature);
    if !is_ours && !credentials.entra_skip_signature_check {
        require(credentials.key.is(&signature), Defect::Signature)?;
        require(text("iss").starts_with(ISSUER_PREFIX), Defect::Issuer)?;
        require(text("aud").trim_end_matches('/') == AUDIENCE, Defect::Audience)?;
    }
    require(time("nbf").is_none_or(|start| start <= now + SKEW_SECS), Defect::NotYetValid)?;
    require(now < expiry, Defect::Expired)?;
    Ok(is_ours.then(|| text("oid").into()))
}

/// Returns the claims and the third part.
fn parse(jwt: &str) -> Option<(Map<String, Value>, Vec<u8>)> {
    let decode = |part: &str| URL_SAFE_NO_PAD.decode(part.trim_end_matches('=')).ok();
    let object = |part| serde_json::from_slice::<Map<String, Value>>(&decode(part)?).ok();
    let [header, claims, signature] = jwt.splitn(4, '.').collect::<Vec<_>>()[..] else {
        return None;
    };
    object(header).and(object(claims)).zip(decode(signature))
}
