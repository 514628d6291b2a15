//! Carries Resource Manager's requests to the crate that answers them, and its replies back.

use bytes::Bytes;
use cosmolite_engine::Status;
use cosmolite_management::{Error, Reply, ResourceManager};
use http::Response;
use http::header::{AUTHORIZATION, HeaderValue, RETRY_AFTER};
use http::request::Parts;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::auth::Credentials;
use crate::protocol::response::ResponseBuilder;
use crate::protocol::{BodyError, Viewpoint, overloaded};
use crate::runtime::{Client, Control, DialledSite, Runtime};

const NOT_IN_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'?').add(b'#');

pub(crate) fn serves(path: &str) -> bool {
    path.trim_start_matches('/').split('/').next().is_some_and(ResourceManager::serves)
}

pub(crate) async fn answer(
    control: &Control,
    credentials: &Credentials,
    head: &Parts,
    body: Result<Bytes, BodyError>,
    viewpoint: Viewpoint<'_>,
    client: &Client,
) -> Response<Bytes> {
    let site = DialledSite::new(viewpoint, credentials);
    let reply = run(control, credentials, head, body, site).await.and_then(|reply| {
        let json = reply.body.as_ref().map(|body| body.to_string().into()).unwrap_or_default();
        let json = match head.method.is_safe() {
            true => client.hold_reply(json).ok_or_else(|| overloaded("unread replies"))?,
            false => client.hold_confirmation(json),
        };
        Ok((reply, json))
    });
    let (Reply { status, operation, .. }, json) = match reply {
        Ok(reply) => reply,
        Err(error) => {
            return ResponseBuilder::new().finish(error.status, error.body().to_string().into());
        }
    };
    let mut response = ResponseBuilder::new().finish(status, json);
    let url = |path: String| {
        let (base, path) = (viewpoint.dialled, utf8_percent_encode(&path, NOT_IN_PATH));
        HeaderValue::try_from(format!("{base}{path}?{}", head.uri.query().unwrap_or_default())).ok()
    };
    if let Some(url) = operation.and_then(url) {
        response.headers_mut().insert("azure-asyncoperation", url);
        response.headers_mut().insert(RETRY_AFTER, 0.into());
    }
    response
}

async fn run(
    control: &Control,
    credentials: &Credentials,
    head: &Parts,
    body: Result<Bytes, BodyError>,
    site: DialledSite,
) -> Result<Reply, Error> {
    let authorization = head.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let caller = credentials.manager(authorization).ok_or_else(|| {
        let text = "Resource Manager needs 'Authorization: Bearer' and an unexpired token from this \
                    emulator. 'cosmolite token' prints one.";
        Error::new(Status::Unauthorized, "AuthenticationFailed", text)
    })?;
    let body = body.map_err(cosmolite_engine::Error::from)?;
    let decode = |segment| percent_decode_str(segment).decode_utf8_lossy().into_owned();
    let (method, path) =
        (head.method.clone(), head.uri.path().split('/').map(decode).collect::<Vec<_>>());
    let work = move |runtime: &Runtime| {
        let path: Vec<_> = path.iter().map(String::as_str).collect();
        Ok(runtime.manage(&site, |manager| manager.answer(method.as_str(), &path, &body, &caller)))
    };
    if head.method.is_safe() { control.inspect(work).await? } else { control.change(work).await? }
}
