//! A file's bytes as text: UTF-8, or whatever a byte-order mark says.

use std::fs;
use std::path::Path;

use super::error::SeedError;

/// Reads a text file as people save it.
pub fn read(file: &Path) -> Result<String, SeedError> {
    decode(file, fs::read(file).map_err(SeedError::in_file(file))?)
}

pub(super) fn decode(file: &Path, bytes: Vec<u8>) -> Result<String, SeedError> {
    // The usual file needs no decoding, and may be too large to copy lightly.
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => return Ok(text),
        Ok(marked) => marked.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
    match has_errors.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
        None => Ok(text.into_owned()),
        Some(offset) => {
            let cause =
                "this is neither UTF-8 nor UTF-16 with a byte-order mark; save the file as UTF-8";
            Err(SeedError::at(file, &text, offset, cause))
        }
    }
}
