//! Reads a short file that a person may have edited.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

/// This name stands for standard input, or for standard output.
pub(super) const STANDARD_STREAM: &str = "-";

/// The text is UTF-8, or whatever its byte-order mark says.
pub(super) fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    match path == Path::new(STANDARD_STREAM) {
        true => io::stdin().read_to_end(&mut bytes)?,
        false => fs::File::open(path)?.read_to_end(&mut bytes)?,
    };
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8; save it as that")),
    }
}
