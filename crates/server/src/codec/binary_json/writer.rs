//! Writes JSON text as binary JSON, in the plainest of the format's many spellings.

use cosmolite_model::Number;
use cosmolite_model::json::{JsonKind, JsonView};

use super::PREAMBLE;

pub(crate) fn from_text(value: JsonView<'_>) -> Vec<u8> {
    let mut out = Vec::with_capacity(value.text().len() * 3 / 2);
    out.push(PREAMBLE);
    write(value, &mut out);
    out
}

fn write(value: JsonView<'_>, out: &mut Vec<u8>) {
    match (value.kind(), value.as_number()) {
        (JsonKind::Array, _) if value.text() == "[]" => out.push(0xE0),
        (JsonKind::Array, _) => {
            sized(0xE4, out, |out| value.elements().for_each(|it| write(it, out)));
        }
        (JsonKind::Object, _) if value.text() == "{}" => out.push(0xE8),
        (JsonKind::Object, _) => sized(0xEC, out, |out| {
            for member in value.members() {
                string(&member.name(), out);
                write(member.value, out);
            }
        }),
        (JsonKind::String, _) => string(&value.as_str().unwrap_or_default(), out),
        (JsonKind::Bool, _) => out.push(if value.text() == "true" { 0xD2 } else { 0xD1 }),
        (_, Some(Number::Int(small @ 0..32))) => out.push(small as u8),
        (_, Some(Number::Int(whole))) => out.extend([0xCB].into_iter().chain(whole.to_le_bytes())),
        (_, Some(Number::Float(it))) => out.extend([0xCC].into_iter().chain(it.to_le_bytes())),
        (_, None) => out.push(0xD0),
    }
}

fn string(text: &str, out: &mut Vec<u8>) {
    match text.len() {
        short @ 0..64 => out.extend([0x80 + short as u8].iter().chain(text.as_bytes())),
        _ => sized(0xC2, out, |out| out.extend(text.as_bytes())),
    }
}

/// The marker, the length of the content in four bytes, and the content.
fn sized(marker: u8, out: &mut Vec<u8>, write_content: impl FnOnce(&mut Vec<u8>)) {
    out.extend([marker, 0, 0, 0, 0]);
    let start = out.len();
    write_content(out);
    let length = (out.len() - start) as u32;
    out[start - 4..start].copy_from_slice(&length.to_le_bytes());
}
