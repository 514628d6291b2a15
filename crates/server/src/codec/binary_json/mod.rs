//! Cosmos binary JSON, which the Rust SDK writes by default and the .NET SDK on request.
//!
//! A body is turned to and from JSON text at the edge, so nothing behind the server knows the format.
//! Each value starts with a marker byte, and numbers and lengths are little-endian.

mod reader;
mod strings;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use self::writer::from_text;

use cosmolite_model::json;
use cosmolite_model::limits::{NESTING_LEVELS_MAX, REQUEST_BYTES_MAX};

use self::reader::Reader;

/// The first byte of a binary body. No JSON text starts with it.
const PREAMBLE: u8 = 0x80;
/// References and uniform arrays let a few bytes stand for much text. The bound is wide enough
/// that an oversized item is refused by the rule for items, as it would be if sent as text.
const TEXT_BYTES_MAX: usize = 2 * REQUEST_BYTES_MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BinaryJsonError {
    #[error("the binary JSON ends inside a value")]
    Truncated,
    #[error("the binary JSON has the unsupported marker {0:#04X}")]
    Marker(u8),
    #[error("the binary JSON has {0}")]
    Invalid(&'static str),
    #[error("the binary JSON is nested too deeply")]
    TooDeep,
    #[error("the binary JSON stands for more than {TEXT_BYTES_MAX} bytes of text")]
    TooLarge,
}

type Result<T> = std::result::Result<T, BinaryJsonError>;

pub(crate) fn is_binary(body: &[u8]) -> bool {
    body.first() == Some(&PREAMBLE)
}

pub(crate) fn to_text(body: &[u8]) -> Result<String> {
    let text = String::with_capacity(body.len() * 3 / 2);
    let mut decoder = Decoder { input: Reader::new(body, 1), text };
    decoder.value(0)?;
    if decoder.input.position() < body.len() {
        return Err(BinaryJsonError::Invalid("bytes after its value"));
    }
    decoder.check_size()?;
    Ok(decoder.text)
}

struct Decoder<'a> {
    input: Reader<'a>,
    text: String,
}

impl Decoder<'_> {
    fn value(&mut self, depth: usize) -> Result<()> {
        match self.input.byte()? {
            marker @ 0x00..=0x1F => self.integer(marker),
            marker @ 0x20..=0xC6 => self.string(marker)?,
            0xD0 => self.text.push_str("null"),
            0xD1 => self.text.push_str("false"),
            0xD2 => self.text.push_str("true"),
            // A batch or a patch wraps its items in a few more levels.
            0xE0..=0xEF if depth > NESTING_LEVELS_MAX + 8 => return Err(BinaryJsonError::TooDeep),
            marker @ 0xE0..=0xEF => self.container(marker, depth)?,
            marker @ 0xF0..=0xF3 => self.uniform_array(marker)?,
            marker => self.number(marker)?,
        }
        Ok(())
    }

    fn string(&mut self, marker: u8) -> Result<()> {
        json::write_string(&strings::read(&mut self.input, marker)?, &mut self.text);
        Ok(())
    }

    fn number(&mut self, marker: u8) -> Result<()> {
        match marker {
            0xC7 => self.fixed(u64::from_le_bytes),
            0xC8 | 0xD7 => self.fixed(u8::from_le_bytes),
            0xC9 | 0xD9 => self.fixed(i16::from_le_bytes),
            0xCA | 0xDA => self.fixed(i32::from_le_bytes),
            0xCB | 0xDB => self.fixed(i64::from_le_bytes),
            0xD8 => self.fixed(i8::from_le_bytes),
            0xDC => self.fixed(u32::from_le_bytes),
            0xCD => self.input.array().and_then(|b| self.float(f32::from_le_bytes(b).into())),
            0xCC | 0xCE => self.input.array().and_then(|b| self.float(f64::from_le_bytes(b))),
            _ => Err(BinaryJsonError::Marker(marker)),
        }
    }

    fn fixed<const N: usize, I: itoa::Integer>(&mut self, read: fn([u8; N]) -> I) -> Result<()> {
        self.input.array().map(|bytes| self.integer(read(bytes)))
    }

    fn integer(&mut self, number: impl itoa::Integer) {
        self.text.push_str(itoa::Buffer::new().format(number));
    }

    fn float(&mut self, number: f64) -> Result<()> {
        if !number.is_finite() {
            return Err(BinaryJsonError::Invalid("a number that is not finite"));
        }
        json::write_value(&number.into(), &mut self.text);
        Ok(())
    }

    /// Bit 3 of the marker tells an object from an array, and the bits below it how the size is
    /// given: no member, one member, a length in bytes, or a length and a count.
    fn container(&mut self, marker: u8, depth: usize) -> Result<()> {
        let is_object = marker & 0x08 != 0;
        let (length, count) = match marker & 0x07 {
            form @ 0..=1 => (None, Some(usize::from(form))),
            form @ 2..=4 => (Some(self.input.length(1 << (form - 2))?), None),
            form => {
                let width = 1 << (form - 5);
                (Some(self.input.length(width)?), Some(self.input.length(width)?))
            }
        };
        let end = length.map(|length| self.input.position().saturating_add(length));

        self.text.push(if is_object { '{' } else { '[' });
        let mut seen = 0;
        while end.map_or(Some(seen) != count, |end| self.input.position() < end) {
            self.separate(seen)?;
            if is_object {
                self.input.byte().and_then(|marker| self.string(marker))?;
                self.text.push(':');
            }
            self.value(depth + 1)?;
            seen += 1;
        }
        self.text.push(if is_object { '}' } else { ']' });

        if end.is_some_and(|end| end != self.input.position()) || count.is_some_and(|n| n != seen) {
            return Err(BinaryJsonError::Invalid(
                "a container whose size is not that of its members",
            ));
        }
        Ok(())
    }

    /// Numbers of one type with no marker each, or rows of them that are all of one length.
    fn uniform_array(&mut self, marker: u8) -> Result<()> {
        let width = 1 + usize::from(marker & 1);
        let has_rows = marker >= 0xF2;
        if has_rows {
            // The marker that each row would have had says nothing new.
            self.input.byte()?;
        }
        let (number_marker, columns) = (self.input.byte()?, self.input.length(width)?);
        let row = |decoder: &mut Self| decoder.array_of(columns, |d| d.number(number_marker));
        if has_rows {
            self.input.length(width).and_then(|rows| self.array_of(rows, row))
        } else {
            row(self)
        }
    }

    fn array_of(&mut self, count: usize, element: impl Fn(&mut Self) -> Result<()>) -> Result<()> {
        self.text.push('[');
        for index in 0..count {
            self.separate(index)?;
            element(self)?;
        }
        self.text.push(']');
        Ok(())
    }

    /// Comes before every member, which makes it the place to bound the text.
    fn separate(&mut self, index: usize) -> Result<()> {
        if index > 0 {
            self.text.push(',');
        }
        self.check_size()
    }

    fn check_size(&self) -> Result<()> {
        if self.text.len() > TEXT_BYTES_MAX { Err(BinaryJsonError::TooLarge) } else { Ok(()) }
    }
}
