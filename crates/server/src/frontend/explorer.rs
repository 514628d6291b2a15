//! The files of the data explorer, under `/_explorer/`. They need no key: the page holds no data,
//! and signs its requests like any other client.

use std::borrow::Cow;

use bytes::Bytes;
use cosmolite_engine::{Error, Result, Status};
use http::header::{self, HeaderValue};
use http::{Method, Response};
use rust_embed::Embed;

/// The page shows text that anyone may have stored, so it may load nothing but our own files, call
/// nobody but us, and turn no string into markup.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

/// Release builds embed the folder. Debug builds read it, so an edit needs only a reload.
#[derive(Embed)]
#[folder = "explorer"]
struct Files;

/// The name of the explorer's file that `path` is for, if any.
pub(crate) fn route(path: &str) -> Option<&str> {
    match path.trim_start_matches('/').strip_prefix("_explorer")? {
        "" | "/" => Some("index.html"),
        rest => rest.strip_prefix('/'),
    }
}

pub(crate) struct Explorer {
    certificate: Bytes,
}

impl Explorer {
    pub(crate) fn new(certificate_pem: &str) -> Self {
        Self { certificate: certificate_pem.to_owned().into() }
    }

    pub(crate) fn answer(&self, method: &Method, name: &str) -> Result<Response<Bytes>> {
        if !matches!(*method, Method::GET | Method::HEAD) {
            return Err(Error::method_not_allowed());
        }
        let found = media_type(name).and_then(|media_type| Some((media_type, self.read(name)?)));
        let (media_type, body) = found.ok_or_else(|| {
            Error::plain(Status::NotFound, "The explorer has no such file. Open /_explorer/.")
        })?;
        let mut response = Response::new(body);
        for (name, value) in [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            // The next process on this port may be another version.
            (header::CACHE_CONTROL, "no-cache"),
        ] {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        Ok(response)
    }

    fn read(&self, name: &str) -> Option<Bytes> {
        // Scripts written for Microsoft's emulator fetch the certificate here.
        if name == "emulator.pem" {
            return Some(self.certificate.clone());
        }
        Some(match Files::get(name)?.data {
            Cow::Borrowed(embedded) => Bytes::from_static(embedded),
            Cow::Owned(read) => read.into(),
        })
    }
}

fn media_type(name: &str) -> Option<&'static str> {
    Some(match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        "pem" => "application/x-pem-file",
        _ => return None,
    })
}
