//! Makes a JVM trust the certificate. Its trust store can only be replaced, so ours starts as a
//! copy of the one that it would have read.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use p12_keystore::{KeyStore, KeyStoreEntry, Pkcs12ImportPolicy};
use regex::Regex;
use sha1::{Digest, Sha1};

/// Every JVM reads it, those that Maven and Gradle fork included.
pub(super) const OPTIONS: &str = "JAVA_TOOL_OPTIONS";

const DEFAULT_PASSWORD: &str = "changeit";
/// The magic number and version 2.
const JKS_HEADER: &[u8] = b"\xfe\xed\xfe\xed\0\0\0\x02";
const JKS_TRUSTED_CERTIFICATE: u32 = 2;
/// The format hashes these words between the password and the content.
const JKS_SALT: &str = "Mighty Aphrodite";

/// A trust store for a JVM that has these options. It is a JKS file, because that opens with no
/// password, and a password among the options would be applied to a store on the command line too.
pub(super) fn store_with(certificate_der: &[u8], options: &str) -> Result<Vec<u8>> {
    if let Some(kind) = property(options, "trustStoreType") {
        let is_file = ["jks", "pkcs12"].contains(&kind.to_lowercase().as_str());
        ensure!(is_file, "{OPTIONS} names a trust store of type {kind}");
    }
    let password = property(options, "trustStorePassword");
    let password = password.as_deref().unwrap_or(DEFAULT_PASSWORD);
    let mut store = match property(options, "trustStore").map(PathBuf::from).or_else(jdk_store) {
        Some(file) => {
            Jks::read(&file, password).with_context(|| format!("cannot read {}", file.display()))?
        }
        None => Jks::of(rustls_native_certs::load_native_certs().certs.iter().map(AsRef::as_ref)),
    };
    store.add(certificate_der);
    Ok(store.into_bytes(password))
}

/// Of two values for a property the later wins.
pub(super) fn options_with(store: &Path, options: &str) -> String {
    let store = store.to_string_lossy();
    let quote = if store.contains('"') { '\'' } else { '"' };
    format!("{options} -Djavax.net.ssl.trustStore={quote}{store}{quote}").trim_start().to_owned()
}

/// A JVM splits its options at spaces outside quotes, and knows no escapes.
fn property(options: &str, name: &str) -> Option<String> {
    let words = Regex::new(r#"(?:"[^"]*"|'[^']*'|[^ \t\r\n"'])+"#).ok()?;
    let quoted = Regex::new(r#""([^"]*)"|'([^']*)'"#).ok()?;
    let prefix = format!("-Djavax.net.ssl.{name}=");
    let words = words.find_iter(options).map(|word| quoted.replace_all(word.as_str(), "$1$2"));
    words.filter_map(|word| word.strip_prefix(&prefix).map(str::to_owned)).last()
}

fn jdk_store() -> Option<PathBuf> {
    let on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join("java").with_extension(env::consts::EXE_EXTENSION))
        .find_map(|java| Some(java.canonicalize().ok()?.parent()?.parent()?.to_owned()));
    let files = ["lib/security/jssecacerts", "lib/security/cacerts", "jre/lib/security/cacerts"];
    let homes = env::var_os("JAVA_HOME").map(PathBuf::from).into_iter().chain(on_path);
    homes.flat_map(|home| files.map(|file| home.join(file))).find(|file| file.is_file())
}

#[derive(Default)]
struct Jks {
    count: u32,
    entries: Vec<u8>,
}

impl Jks {
    fn of<'a>(certificates: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut store = Self::default();
        certificates.for_each(|der| store.add(der));
        store
    }

    /// The file is JKS or PKCS #12.
    fn read(file: &Path, password: &str) -> Result<Self> {
        let bytes = fs::read(file)?;
        if let Some(rest) = bytes.strip_prefix(JKS_HEADER) {
            let (count, rest) = rest.split_first_chunk().context("it is cut short")?;
            let (entries, _digest) = rest.split_last_chunk::<20>().context("it is cut short")?;
            return Ok(Self { count: u32::from_be_bytes(*count), entries: entries.to_vec() });
        }
        let Ok(store) = KeyStore::from_pkcs12(&bytes, password, Pkcs12ImportPolicy::Strict) else {
            bail!("it is neither JKS nor PKCS #12, or it has another password");
        };
        Ok(Self::of(store.entries().filter_map(|(_, entry)| match entry {
            KeyStoreEntry::Certificate(certificate) => Some(certificate.as_der()),
            KeyStoreEntry::PrivateKeyChain(chain) => chain.certs().first().map(|it| it.as_der()),
            KeyStoreEntry::Secret(_) => None,
        })))
    }

    fn add(&mut self, der: &[u8]) {
        let text = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
        let created_ms = 0_u64;
        self.entries.extend(JKS_TRUSTED_CERTIFICATE.to_be_bytes());
        self.entries.extend(text(&format!("cosmolite-{}", self.count)));
        self.entries.extend(created_ms.to_be_bytes());
        self.entries.extend(text("X.509"));
        self.entries.extend((der.len() as u32).to_be_bytes());
        self.entries.extend(der);
        self.count = self.count.saturating_add(1);
    }

    fn into_bytes(self, password: &str) -> Vec<u8> {
        let content = [JKS_HEADER, &self.count.to_be_bytes(), &self.entries].concat();
        let password: Vec<u8> = password.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let digest = Sha1::digest([&password, JKS_SALT.as_bytes(), &content].concat());
        [&content, digest.as_slice()].concat()
    }
}
