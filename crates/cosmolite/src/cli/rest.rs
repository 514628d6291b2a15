//! One HTTP exchange, and the signature that the service's REST API wants.

use std::time::SystemTime;

use anyhow::Result;
use bytes::Bytes;
use cosmolite::AccountKey;
use http::header::AUTHORIZATION;
use http::{Method, Request, Response, request};
use http_body_util::{BodyExt, Full};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};

const API_VERSION: &str = "2020-07-15";

/// Starts a request for a path that is escaped already.
pub(super) fn signed(key: &AccountKey, method: Method, path: &str) -> Result<request::Builder> {
    let date = httpdate::fmt_http_date(SystemTime::now());
    Ok(Request::builder()
        .header(AUTHORIZATION, key.authorization(&method, path, &date)?)
        .header("x-ms-date", date)
        .header("x-ms-version", API_VERSION)
        .method(method)
        .uri(path))
}

pub(super) async fn exchange(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    request: Request<Full<Bytes>>,
) -> Result<Response<Bytes>> {
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    let (head, body) = sender.send_request(request).await?.into_parts();
    Ok(Response::from_parts(head, body.collect().await?.to_bytes()))
}
