use std::fmt;

use arrayvec::ArrayString;
use uuid::fmt::Hyphenated;
use uuid::{Builder, Uuid};

/// The 32 digits of a GUID, read as one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guid(pub u128);

impl Guid {
    /// These digits, apart from the two that mark a version 4 UUID.
    pub fn of_random_bits(bits: u128) -> Self {
        Self(Builder::from_random_bytes(bits.to_be_bytes()).into_uuid().as_u128())
    }

    /// From .NET's layout, in which the first three groups are little-endian.
    pub fn from_le_bytes(bytes: [u8; 16]) -> Self {
        Self(Uuid::from_bytes_le(bytes).as_u128())
    }

    pub fn parse(text: &str) -> Option<Self> {
        Uuid::try_parse(text).ok().map(|uuid| Self(uuid.as_u128()))
    }

    pub(crate) fn text(self) -> ArrayString<{ Hyphenated::LENGTH }> {
        let mut buffer = [0; Hyphenated::LENGTH];
        let mut text = ArrayString::new();
        text.push_str(Uuid::from_u128(self.0).hyphenated().encode_lower(&mut buffer));
        text
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

#[cfg(test)]
mod tests {
    use super::Guid;

    #[test]
    fn a_guid_keeps_its_digits_in_each_form() {
        let text = "00112233-4455-6677-8899-aabbccddeeff";
        let guid = Guid(0x0011_2233_4455_6677_8899_aabb_ccdd_eeff);
        assert_eq!((Guid::parse(text), guid.to_string().as_str()), (Some(guid), text));
        let dotnet = *b"\x33\x22\x11\x00\x55\x44\x77\x66\x88\x99\xaa\xbb\xcc\xdd\xee\xff";
        assert_eq!(Guid::from_le_bytes(dotnet), guid);
        let random = Guid::of_random_bits(u128::MAX).to_string();
        assert_eq!(random, "ffffffff-ffff-4fff-bfff-ffffffffffff");
        assert_eq!((Guid::parse(""), Guid::parse(&text[1..])), (None, None));
    }
}
