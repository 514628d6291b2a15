//! Stands in for Entra ID: the documents by which clients find the cloud, and the routes that give tokens.
//!
//! A token leads to the account key, through `listKeys`. So while the key is the well-known one any
//! secret will do, and otherwise the secret must be the key.

use std::collections::HashMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use cosmolite_engine::Status;
use cosmolite_management::{DEFAULT_NAME, TENANT};
use http::header::{AUTHORIZATION, CACHE_CONTROL, HeaderValue};
use http::request::Parts;
use http::{Method, Response};
use percent_encoding::percent_decode;
use serde_json::{Value, json};

use crate::auth::{Credentials, TokenRequest};
use crate::protocol::BaseUrl;
use crate::protocol::response::ResponseBuilder;

/// With this tenant the sign-in libraries do not ask Microsoft about the authority.
const ADFS: &str = "adfs";

pub(crate) enum Route<'a> {
    Cloud,
    Configuration {
        tenant: &'a str,
    },
    SigningKeys,
    Token {
        tenant: &'a str,
    },
    /// The protocol is that of App Service. `own` gets the token if the query names no identity.
    ManagedIdentity {
        own: &'a str,
    },
}

pub(crate) fn route(path: &str) -> Option<Route<'_>> {
    let (first, rest) = path.trim_matches('/').split_once('/')?;
    if let ("msi", Some(own)) = (first, rest.strip_prefix("token/")) {
        return Some(Route::ManagedIdentity { own });
    }
    Some(match (first, rest) {
        ("metadata", "endpoints") => Route::Cloud,
        ("msi", "token") => Route::ManagedIdentity { own: DEFAULT_NAME },
        (tenant, "v2.0/.well-known/openid-configuration" | ".well-known/openid-configuration") => {
            Route::Configuration { tenant }
        }
        (_, "discovery/keys") => Route::SigningKeys,
        (tenant, "oauth2/v2.0/token" | "oauth2/token") => Route::Token { tenant },
        _ => return None,
    })
}

pub(crate) fn answer(
    route: &Route<'_>,
    head: &Parts,
    body: &[u8],
    credentials: &Credentials,
    base: BaseUrl<'_>,
) -> Response<Bytes> {
    let issuer = Issuer { credentials, base };
    let outcome = match (&head.method, route) {
        (&Method::GET, Route::Cloud) => Ok(cloud(base)),
        (&Method::GET, Route::Configuration { tenant }) => Ok(issuer.configuration(tenant)),
        // The signature is symmetric, so there is no key to publish.
        (&Method::GET, Route::SigningKeys) => Ok(json!({ "keys": [] })),
        (&Method::GET, Route::ManagedIdentity { own }) => issuer.for_managed_identity(own, head),
        (&Method::POST, Route::Token { tenant }) => issuer.for_client(tenant, head, body),
        _ => {
            Err((Status::MethodNotAllowed, "invalid_request", "The route does not take this verb."))
        }
    };
    let (status, json) = match outcome {
        Ok(json) => (Status::Ok, json),
        Err((status, code, text)) => (status, json!({ "error": code, "error_description": text })),
    };
    let mut response = ResponseBuilder::new().finish(status, json.to_string().into());
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

/// Terraform or the Azure CLI stops without any one of these members, though nothing calls the suffixes.
fn cloud(base: BaseUrl<'_>) -> Value {
    let root = format!("{base}/");
    json!({
        "name": "Cosmolite",
        "resourceManager": root,
        "microsoftGraphResourceId": root,
        "authentication": {
            "loginEndpoint": base.to_string(),
            "audiences": [root],
            "tenant": "common",
            "identityProvider": "AAD",
        },
        "suffixes": { "keyVaultDns": "vault.localhost", "storage": "storage.localhost" },
    })
}

/// A status, OAuth's code for the error, and its description.
type Refusal = (Status, &'static str, &'static str);

struct Issuer<'a> {
    credentials: &'a Credentials,
    base: BaseUrl<'a>,
}

impl Issuer<'_> {
    fn configuration(&self, tenant: &str) -> Value {
        let (root, version) = (format!("{}/{tenant}", self.base), version_of(tenant));
        json!({
            "issuer": format!("{root}{version}"),
            "token_endpoint": format!("{root}/oauth2{version}/token"),
            "authorization_endpoint": format!("{root}/oauth2{version}/authorize"),
            "jwks_uri": format!("{root}/discovery/keys"),
            "grant_types_supported": ["client_credentials"],
        })
    }

    fn for_client(&self, tenant: &str, head: &Parts, body: &[u8]) -> Result<Value, Refusal> {
        let form: HashMap<_, _> = form_urlencoded::parse(body).collect();
        let field =
            |name: &str| form.get(name).map(AsRef::as_ref).filter(|it: &&str| !it.is_empty());
        if field("grant_type") != Some("client_credentials") {
            let text = "Cosmolite has only the grant client_credentials, sent as a form.";
            return Err((Status::BadRequest, "unsupported_grant_type", text));
        }
        let basic = basic_credentials(head);
        let basic = basic.as_deref().and_then(|pair| pair.split_once(':'));
        let client = field("client_id").or(basic.map(|(client, _)| client));
        let client =
            client.ok_or((Status::BadRequest, "invalid_request", "The form needs a client_id."))?;
        let secret = field("client_secret").or(field("client_assertion"));
        self.check(secret.or(basic.map(|(_, secret)| secret)))?;

        let scope = field("scope").or(field("resource")).and_then(|it| it.split(' ').next());
        let scope =
            scope.ok_or((Status::BadRequest, "invalid_request", "The form needs a scope."))?;
        Ok(self.token(tenant, client, scope.trim_end_matches("/.default")))
    }

    fn for_managed_identity(&self, own: &str, head: &Parts) -> Result<Value, Refusal> {
        self.check(head.headers.get("x-identity-header").and_then(|it| it.to_str().ok()))?;
        let query = head.uri.query().unwrap_or_default();
        let query: HashMap<_, _> = form_urlencoded::parse(query.as_bytes()).collect();
        let names = ["client_id", "object_id", "principal_id", "mi_res_id"];
        let named = names.into_iter().find_map(|name| query.get(name)?.rsplit('/').next());
        let resource = query.get("resource");
        let resource = resource.ok_or((
            Status::BadRequest,
            "invalid_request",
            "The query needs a resource.",
        ))?;
        Ok(self.token(TENANT, named.unwrap_or(own), resource))
    }

    fn check(&self, secret: Option<&str>) -> Result<(), Refusal> {
        // A plus in a key that was pasted into a form arrives as a space.
        match secret.map(|secret| secret.replace(' ', "+")) {
            Some(secret) if self.credentials.accepts_secret(&secret) => Ok(()),
            _ => Err((
                Status::Unauthorized,
                "invalid_client",
                "A secret is needed. If the emulator has a --key, the secret must be that key.",
            )),
        }
    }

    fn token(&self, tenant: &str, client: &str, audience: &str) -> Value {
        let issuer = &format!("{}/{tenant}{}", self.base, version_of(tenant));
        let tenant = if tenant == ADFS { TENANT } else { tenant };
        let lifetime_secs = TokenRequest::USUAL_LIFETIME_SECS;
        let token = TokenRequest { issuer, tenant, client, audience, lifetime_secs }
            .issue(&self.credentials.key);
        json!({
            "token_type": "Bearer",
            "access_token": token.jwt,
            "expires_in": lifetime_secs,
            "expires_on": token.expires_on.to_string(),
            "resource": audience,
        })
    }
}

fn version_of(tenant: &str) -> &'static str {
    if tenant == ADFS { "" } else { "/v2.0" }
}

/// The client's id and secret, with a colon between them.
fn basic_credentials(head: &Parts) -> Option<String> {
    let encoded = head.headers.get(AUTHORIZATION)?.to_str().ok()?.strip_prefix("Basic ")?;
    Some(percent_decode(&STANDARD.decode(encoded).ok()?).decode_utf8_lossy().into_owned())
}
