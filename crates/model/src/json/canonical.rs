use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use jiter::{Jiter, Peek};
use smallvec::SmallVec;

use super::parse::{number_of, reader};
use super::{Census, JsonError, Outline, census, parse, write_string};
use crate::limits::NESTING_LEVELS_MAX;

/// Every decimal of this many digits has a double of its own.
const EXACT_DIGITS: usize = 15;

/// The canonical text of an object, and what was learned in writing it.
#[derive(Clone, Debug)]
pub(crate) struct Canonical {
    pub(crate) text: String,
    pub(crate) outline: Outline,
    pub(crate) census: Census,
}

/// Checks that `text` is a JSON object and rewrites it without the top-level members for which
/// `omit` holds, with room for `spare_bytes` more. No tree is built unless a member is repeated.
pub(crate) fn canonicalize(
    text: &[u8],
    omit: fn(&str) -> bool,
    spare_bytes: usize,
) -> Result<Canonical, JsonError> {
    // Few bodies need the second pass, so the others do not pay for looking.
    canonicalize_strict(text, omit, spare_bytes).or_else(|error| match escape_blanks(text) {
        Some(escaped) => canonicalize_strict(&escaped, omit, spare_bytes),
        None => Err(error),
    })
}

/// The service accepts a raw tab, CR or LF in a string, which JSON forbids. `None` if there is none.
fn escape_blanks(text: &[u8]) -> Option<Vec<u8>> {
    let mut escaped = Vec::with_capacity(text.len());
    let (mut in_string, mut bytes) = (false, text.iter().copied());
    while let Some(byte) = bytes.next() {
        in_string ^= byte == b'"';
        match byte {
            b'\\' => escaped.extend([byte].into_iter().chain(bytes.next())),
            b'\t' if in_string => escaped.extend(br"\t"),
            b'\n' if in_string => escaped.extend(br"\n"),
            b'\r' if in_string => escaped.extend(br"\r"),
            _ => escaped.push(byte),
        }
    }
    (escaped.len() > text.len()).then_some(escaped)
}

fn canonicalize_strict(
    text: &[u8],
    omit: fn(&str) -> bool,
    spare_bytes: usize,
) -> Result<Canonical, JsonError> {
    let mut writer = Canonicalizer {
        source: text.as_ptr_range(),
        reader: reader(text),
        out: String::with_capacity(text.len() + spare_bytes),
        outline: Outline::default(),
        census: Census::default(),
        hasher: RandomState::default(),
        name_hashes: SmallVec::new(),
        may_repeat_a_name: false,
        omit,
    };
    let first = writer.reader.peek()?;
    writer.copy_value(first, 0)?;
    writer.reader.finish()?;
    if first != Peek::Object {
        return Err(JsonError::NotAnObject);
    }
    if writer.may_repeat_a_name {
        let text = parse(writer.out.as_bytes())?.to_string();
        return Ok(Canonical { outline: Outline::of(&text), census: census(&text), text });
    }
    Ok(Canonical { text: writer.out, outline: writer.outline, census: writer.census })
}

struct Canonicalizer<'a> {
    source: Range<*const u8>,
    reader: Jiter<'a>,
    out: String,
    outline: Outline,
    census: Census,
    hasher: RandomState,
    /// Of the members of the open objects, outermost first.
    name_hashes: SmallVec<[u64; 32]>,
    may_repeat_a_name: bool,
    omit: fn(&str) -> bool,
}

impl Canonicalizer<'_> {
    fn copy_value(&mut self, peek: Peek, depth: usize) -> Result<(), JsonError> {
        match peek {
            Peek::Array | Peek::Object if depth > NESTING_LEVELS_MAX => Err(JsonError::TooDeep),
            Peek::Array => self.copy_array(depth),
            Peek::Object => self.copy_object(depth),
            _ => self.copy_scalar(peek),
        }
    }

    fn copy_scalar(&mut self, peek: Peek) -> Result<(), JsonError> {
        self.census.scalars += 1;
        match peek {
            Peek::Null => {
                self.reader.known_null()?;
                self.out.push_str("null");
            }
            Peek::True | Peek::False => {
                self.out.push_str(if self.reader.known_bool(peek)? { "true" } else { "false" });
            }
            Peek::String => copy_string(self.reader.known_str()?, &self.source, &mut self.out),
            _ => {
                let offset = self.reader.current_index();
                let number = self.reader.known_number_bytes(peek)?;
                if is_shortest(number) {
                    self.out.extend(number.iter().copied().map(char::from));
                } else {
                    number_of(number, offset)?.write(&mut self.out);
                }
            }
        }
        Ok(())
    }

    fn copy_array(&mut self, depth: usize) -> Result<(), JsonError> {
        self.census.containers += 1;
        self.out.push('[');
        let mut next = self.reader.known_array()?;
        while let Some(peek) = next {
            self.copy_value(peek, depth + 1)?;
            next = self.reader.array_step()?;
            if next.is_some() {
                self.out.push(',');
            }
        }
        self.out.push(']');
        Ok(())
    }

    fn copy_object(&mut self, depth: usize) -> Result<(), JsonError> {
        let is_root = depth == 0;
        self.census.containers += u32::from(!is_root);
        self.out.push('{');
        let outer_names = self.name_hashes.len();
        let mut next = self.reader.known_object()?;
        while let Some(name) = next {
            let (omitted, hash) = (is_root && (self.omit)(name), self.hasher.hash_one(name));
            let (member_start, census_before) = (self.out.len(), self.census);
            if self.name_hashes.len() > outer_names {
                self.out.push(',');
            }
            let name_start = self.out.len();
            copy_string(name, &self.source, &mut self.out);
            let escaped_name = name_start + 1..self.out.len() - 1;
            self.out.push(':');
            let peek = self.reader.peek()?;
            self.copy_value(peek, depth + 1)?;
            if omitted {
                self.out.truncate(member_start);
                self.census = census_before;
            } else {
                self.name_hashes.push(hash);
                if is_root {
                    self.outline.push(&self.out[escaped_name], self.out.len());
                }
            }
            next = self.reader.next_key()?;
        }
        self.out.push('}');
        self.close_names(outer_names);
        Ok(())
    }

    fn close_names(&mut self, outer_names: usize) {
        let hashes = &mut self.name_hashes[outer_names..];
        hashes.sort_unstable();
        self.may_repeat_a_name |= hashes.windows(2).any(|pair| pair[0] == pair[1]);
        self.name_hashes.truncate(outer_names);
    }
}

/// The reader hands out a slice of the source only if the string had no escapes, and so needs none.
fn copy_string(text: &str, source: &Range<*const u8>, out: &mut String) {
    if source.contains(&text.as_ptr()) {
        out.push('"');
        out.push_str(text);
        out.push('"');
    } else {
        write_string(text, out);
    }
}

/// Whether a valid number is surely spelled as it would be printed, which most are.
fn is_shortest(number: &[u8]) -> bool {
    let digits = number.strip_prefix(b"-").unwrap_or(number);
    let plain = |bytes: &[u8]| bytes.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.'));
    digits.len() <= EXACT_DIGITS
        && plain(digits)
        && number != b"-0"
        && !(digits.ends_with(b"0") && digits.contains(&b'.'))
        // Smaller ones are printed with an exponent.
        && !digits.starts_with(b"0.000000")
}
