//! Files that make other programs trust the emulator's certificate.

use std::fs;

use cosmolite_server::pem_block;

/// The certificate and then the system's roots, for a variable that replaces a program's own list.
pub(super) fn with_system_roots(certificate_pem: &str) -> String {
    let roots = rustls_native_certs::load_native_certs().certs;
    let others = roots.iter().map(|root| pem_block("CERTIFICATE", root));
    let others = others.filter(|root| !certificate_pem.contains(root));
    std::iter::once(certificate_pem.to_owned()).chain(others).collect()
}

/// The certificate and then the file that OpenSSL, Go and .NET would have read, for `SSL_CERT_FILE`.
/// Their folders of roots are a setting of their own, which stays in force.
pub(super) fn with_root_file(certificate_pem: &str) -> Vec<u8> {
    let theirs = openssl_probe::probe().cert_file.and_then(|file| fs::read(file).ok());
    [certificate_pem.as_bytes(), &theirs.unwrap_or_default()].concat()
}
