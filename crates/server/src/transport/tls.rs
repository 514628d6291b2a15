//! The certificate and the settings of TLS.

use std::sync::Arc;

use pem::{EncodeConfig, LineEnding, Pem};
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

/// A certificate chain and its private key, ready to serve TLS 1.2 and 1.3.
#[derive(Clone, Debug)]
pub struct Identity {
    config: Arc<ServerConfig>,
    pem: Arc<str>,
}

impl Identity {
    /// The server's own certificate comes first in `chain`. Fails if `key` is not its key.
    pub fn new(
        chain: Vec<CertificateDer<'static>>,
        key: PrivateKeyDer<'static>,
    ) -> Result<Self, rustls::Error> {
        let pem: String = chain.iter().map(|der| pem_block("CERTIFICATE", der)).collect();
        let mut config = ServerConfig::builder_with_provider(Arc::new(crypto_provider()))
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, key)?;
        // A client that offers no protocol is let in too.
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec(), b"http/1.0".to_vec()];
        Ok(Self { config: Arc::new(config), pem: pem.into() })
    }

    /// The chain, without the private key.
    pub fn pem(&self) -> &str {
        &self.pem
    }

    pub(super) fn acceptor(&self) -> TlsAcceptor {
        TlsAcceptor::from(Arc::clone(&self.config))
    }
}

/// The provider is ring, which builds and starts much faster than the default provider.
#[allow(deprecated, reason = "an emulator's traffic can do without post-quantum key exchange")]
pub fn crypto_provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub fn pem_block(label: &str, der: &[u8]) -> String {
    pem::encode_config(&Pem::new(label, der), EncodeConfig::new().set_line_ending(LineEnding::LF))
}
