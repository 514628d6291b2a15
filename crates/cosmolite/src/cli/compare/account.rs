//! The account that is compared: where it is, and how to call it without giving it away.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use bytes::Bytes;
use cosmolite::{AccountKey, Certificate, CertificateSource};
use http::header::HOST;
use http::{Request, Response, Uri};
use http_body_util::Full;
use regex::Regex;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, RootCertStore};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;

use crate::cli::rest;

const REPLY_TIMEOUT: Duration = Duration::from_secs(60);
const FORM: &str = "a connection string is AccountEndpoint=https://...;AccountKey=...;";

pub(super) struct Account {
    pub(super) key: AccountKey,
    authority: String,
    host: String,
    port: u16,
    /// This is `None` for plain HTTP.
    tls: Option<TlsConnector>,
    /// This matches the key, the host and the account's name.
    secrets: Regex,
}

impl Account {
    /// No error quotes the connection string. An emulator on this machine may serve `certificate`.
    pub(super) fn new(connection_string: &str, certificate: &CertificateSource) -> Result<Self> {
        let text = connection_string
            .trim_matches(|c: char| c.is_whitespace() || "\"'\u{feff}".contains(c));
        let setting = |wanted: &str| {
            let mut settings = text.split(';').filter_map(|setting| setting.split_once('='));
            let found = settings.find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted));
            found
                .map(|(_, value)| value.trim())
                .with_context(|| format!("{wanted} is missing; {FORM}"))
        };
        let url: Option<Uri> = setting("AccountEndpoint")?.parse().ok();
        let key: AccountKey =
            setting("AccountKey")?.parse().ok().context("AccountKey is not base64")?;
        let parts = url.as_ref().and_then(|url| Some((url.scheme_str()?, url.authority()?)));
        let Some((scheme @ ("http" | "https"), authority)) = parts else {
            bail!("AccountEndpoint is not an http or https URL; {FORM}");
        };
        let host = authority.host().trim_matches(['[', ']']);
        let address = host.parse::<IpAddr>().ok();
        let is_local = address.map_or(host == "localhost", |address| address.is_loopback());
        let name = host.split('.').next().filter(|_| address.is_none()).unwrap_or(host);
        let [key_pattern, host_pattern, name] = [key.as_str(), host, name].map(regex::escape);
        Ok(Self {
            secrets: Regex::new(&format!(r"(?i){key_pattern}|{host_pattern}|\b{name}\b"))?,
            tls: (scheme == "https")
                .then(|| connector(is_local.then_some(certificate)))
                .transpose()?,
            port: authority.port_u16().unwrap_or(if scheme == "https" { 443 } else { 80 }),
            authority: authority.to_string(),
            host: host.to_owned(),
            key,
        })
    }

    /// The text without the key, the host or the account's name.
    pub(super) fn redact(&self, text: &str) -> String {
        self.secrets.replace_all(text, "[hidden]").into_owned()
    }

    pub(super) async fn send(&self, mut request: Request<Full<Bytes>>) -> Result<Response<Bytes>> {
        request.headers_mut().insert(HOST, self.authority.parse()?);
        let exchange = timeout(REPLY_TIMEOUT, self.exchange(request)).await;
        exchange.unwrap_or_else(|late| Err(late.into())).map_err(|cause| {
            anyhow!("the endpoint did not answer: {}", self.redact(&format!("{cause:#}")))
        })
    }

    async fn exchange(&self, request: Request<Full<Bytes>>) -> Result<Response<Bytes>> {
        let socket = TcpStream::connect((&*self.host, self.port)).await?;
        let Some(tls) = &self.tls else { return rest::exchange(socket, request).await };
        let stream = tls.connect(ServerName::try_from(self.host.clone())?, socket).await;
        let stream =
            stream.context("TLS failed (SSL_CERT_FILE can name a certificate to trust)")?;
        rest::exchange(stream, request).await
    }
}

fn connector(own_certificate: Option<&CertificateSource>) -> Result<TlsConnector> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if let Some(source) = own_certificate {
        let certificate = Certificate::load(source)?;
        roots.add_parsable_certificates(
            CertificateDer::pem_slice_iter(certificate.pem().as_bytes()).flatten(),
        );
    }
    let config = ClientConfig::builder_with_provider(Arc::new(cosmolite_server::crypto_provider()))
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(Arc::new(config).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn account(text: &str) -> Result<Account> {
        Account::new(text, &CertificateSource::default())
    }

    #[test]
    fn the_key_the_host_and_the_name_are_hidden() {
        let account =
            account("\"accountkey=c2Vj+mV0; AccountEndpoint=http://shop.example.test/\"\r\n")
                .unwrap();
        assert_eq!(
            account.redact(
                "c2Vj+mV0 for Shop at shop.example.test and shop-westus.example.test, shopping"
            ),
            "[hidden] for [hidden] at [hidden] and [hidden]-westus.example.test, shopping"
        );
    }

    #[test]
    fn a_bad_connection_string_is_named_and_not_quoted() {
        for (text, words) in [
            ("c2VjcmV0", "AccountEndpoint is missing"),
            ("AccountEndpoint=https://c2VjcmV0.test/", "AccountKey is missing"),
            ("AccountEndpoint=ftp://a.test;AccountKey=c2VjcmV0", "not an http or https URL"),
            ("AccountEndpoint=https://a.test;AccountKey=c2VjcmV0!", "not base64"),
        ] {
            let error = format!("{:#}", account(text).err().unwrap());
            assert!(error.contains(words) && !error.contains("c2VjcmV0"), "{error}");
        }
    }
}
