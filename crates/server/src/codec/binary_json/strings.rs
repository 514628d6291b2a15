//! The many ways in which binary JSON spells a string.

use std::borrow::Cow;

use base64::Engine as _;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};

use super::reader::Reader;
use super::{BinaryJsonError, Result};

/// Strings that take one byte, from marker `0x20` on.
#[rustfmt::skip]
const SYSTEM_STRINGS: [&str; 32] = [
    "$s", "$t", "$v", "_attachments", "_etag", "_rid", "_self", "_ts", "attachments/",
    "coordinates", "geometry", "GeometryCollection", "id", "url", "Value", "label", "LineString",
    "link", "MultiLineString", "MultiPoint", "MultiPolygon", "name", "Name", "Type", "Point",
    "Polygon", "properties", "type", "value", "Feature", "FeatureCollection", "_id",
];

const LOWER_HEX: &[u8; 16] = b"0123456789abcdef";
const UPPER_HEX: &[u8; 16] = b"0123456789ABCDEF";
const DATE_TIME: &[u8; 16] = b" 0123456789:-.TZ";

/// Reads the string that follows `marker`.
pub(super) fn read<'a>(input: &mut Reader<'a>, marker: u8) -> Result<Cow<'a, str>> {
    let 0xC3..=0xC6 = marker else { return read_in_place(input, marker) };
    // A reference gives the offset of a string that is spelled out, so references cannot loop.
    let offset = input.length(usize::from(marker - 0xC2))?;
    let mut target = input.at(offset);
    let marker = target.byte()?;
    read_in_place(&mut target, marker)
}

fn read_in_place<'a>(input: &mut Reader<'a>, marker: u8) -> Result<Cow<'a, str>> {
    Ok(match marker {
        0x20..=0x3F => SYSTEM_STRINGS[usize::from(marker - 0x20)].into(),
        0x71..=0x72 => base64(input, usize::from(marker - 0x70), &STANDARD)?.into(),
        0x73..=0x74 => base64(input, usize::from(marker - 0x72), &URL_SAFE)?.into(),
        0x75 => guid(input, LOWER_HEX)?.into(),
        0x76 => guid(input, UPPER_HEX)?.into(),
        0x77 => format!("\"{}\"", guid(input, LOWER_HEX)?).into(),
        0x78..=0x7A => {
            let alphabet = [LOWER_HEX, UPPER_HEX, DATE_TIME][usize::from(marker - 0x78)];
            input.length(1).and_then(|count| spelled(input, count, alphabet))?.into()
        }
        0x7B..=0x7D => {
            let (count, lowest) = (input.length(1)?, input.byte()?);
            let bits = 4 + usize::from(marker - 0x7B);
            packed(input, count, bits, |code| code.saturating_add(lowest))?.into()
        }
        0x7E..=0x7F => {
            let count = input.length(usize::from(marker - 0x7D))?;
            packed(input, count, 7, |code| code)?.into()
        }
        0x80..=0xBF => utf8(input, usize::from(marker - 0x80))?.into(),
        0xC0..=0xC2 => input.length(1 << (marker - 0xC0)).and_then(|n| utf8(input, n))?.into(),
        _ => return Err(BinaryJsonError::Marker(marker)),
    })
}

fn utf8<'a>(input: &mut Reader<'a>, length: usize) -> Result<&'a str> {
    str::from_utf8(input.bytes(length)?)
        .map_err(|_| BinaryJsonError::Invalid("a string that is not UTF-8"))
}

/// ASCII characters as codes of `bits` bits each, the first in the lowest bits of the first byte.
fn packed(
    input: &mut Reader<'_>,
    count: usize,
    bits: usize,
    character: impl Fn(u8) -> u8,
) -> Result<String> {
    let bytes = input.bytes((count * bits).div_ceil(8))?;
    let decode = |index: usize| {
        let (at, shift) = (index * bits / 8, index * bits % 8);
        let pair = u16::from_le_bytes([bytes[at], bytes.get(at + 1).copied().unwrap_or(0)]);
        let byte = character((pair >> shift) as u8 & ((1 << bits) - 1));
        let ascii = byte.is_ascii().then_some(char::from(byte));
        ascii.ok_or(BinaryJsonError::Invalid("a packed string that is not ASCII"))
    };
    (0..count).map(decode).collect()
}

fn spelled(input: &mut Reader<'_>, count: usize, alphabet: &[u8; 16]) -> Result<String> {
    packed(input, count, 4, |code| alphabet[usize::from(code)])
}

fn guid(input: &mut Reader<'_>, alphabet: &[u8; 16]) -> Result<String> {
    let mut text = spelled(input, 32, alphabet)?;
    for at in [8, 13, 18, 23] {
        text.insert(at, '-');
    }
    Ok(text)
}

/// The number of four-character groups, the number of `=` that end the last one (complemented if
/// the string left them out), and the bytes that the string encodes.
fn base64(input: &mut Reader<'_>, width: usize, alphabet: &GeneralPurpose) -> Result<String> {
    let (groups, padding) = (input.length(width)?, input.byte()?);
    let is_padded = padding <= 2;
    let missing = usize::from(if is_padded { padding } else { !padding });
    let length = (groups * 3).checked_sub(missing).filter(|_| missing <= 2);
    let length = length.ok_or(BinaryJsonError::Invalid("a base64 string with bad padding"))?;
    let mut text = alphabet.encode(input.bytes(length)?);
    if !is_padded {
        text.truncate(text.len() - missing);
    }
    Ok(text)
}
