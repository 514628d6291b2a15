//! Files that make other programs trust the emulator's certificate.

use cosmolite_server::pem_block;

/// The certificate and then the system's roots, for a variable that replaces a program's own list.
pub(super) fn with_system_roots(certificate_pem: &str) -> String {
    let roots = rustls_native_certs::load_native_certs().certs;
    let others = roots.iter().map(|root| pem_block("CERTIFICATE", root));
    let others = others.filter(|root| !certificate_pem.contains(root));
    std::iter::once(certificate_pem.to_owned()).chain(others).collect()
}
