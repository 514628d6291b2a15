use std::fmt;

use arrayvec::ArrayString;
use base64::Engine as _;
use base64::alphabet::Alphabet;
use base64::engine::{GeneralPurpose, general_purpose};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Standard base64 with `-` for `/`, so that a rid fits in one segment of a path.
const RID_BASE64: GeneralPurpose =
    match Alphabet::new("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+-") {
        Ok(alphabet) => GeneralPurpose::new(&alphabet, general_purpose::PAD),
        Err(_) => panic!("the alphabet has 64 distinct characters"),
    };

/// Set in byte 4 of a container's rid and clear in a user's.
const CONTAINER_BIT: u8 = 0x80;
const CHILD_KIND_SHIFT: u32 = 60;
/// A client encryption key's rid has zero in the place of a user, then its number, and then this.
const ENCRYPTION_KEY_MARK: [u8; 4] = [2, 0, 0, 0];

/// A resource id: little-endian numbers, each after those of the resource's parents.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rid {
    bytes: [u8; 16],
    len: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RidKind {
    Offer,
    Database,
    Container,
    User,
    Permission,
    Child(ChildKind),
    EncryptionKey,
}

/// What a container holds. The value is the high nibble of a rid's last byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ChildKind {
    Item = 0,
    Conflict = 4,
    KeyRange = 5,
    Udf = 6,
    Trigger = 7,
    StoredProcedure = 8,
}

impl ChildKind {
    const ALL: [Self; 6] = [
        Self::Item,
        Self::Conflict,
        Self::KeyRange,
        Self::Udf,
        Self::Trigger,
        Self::StoredProcedure,
    ];
}

impl RidKind {
    /// The kinds of resource that a user can create under one of this kind, items aside.
    pub fn children(self) -> &'static [Self] {
        use ChildKind::{StoredProcedure, Trigger, Udf};
        match self {
            // A container's policy may name a key, so keys come first.
            Self::Database => &[Self::EncryptionKey, Self::Container, Self::User],
            Self::Container => {
                &[Self::Child(StoredProcedure), Self::Child(Trigger), Self::Child(Udf)]
            }
            Self::User => &[Self::Permission],
            Self::Offer | Self::Permission | Self::Child(_) | Self::EncryptionKey => &[],
        }
    }

    /// The path segment of the feed that lists resources of this kind.
    pub fn feed(self) -> &'static str {
        match self {
            Self::Offer => "offers",
            Self::Database => "dbs",
            Self::Container => "colls",
            Self::User => "users",
            Self::Permission => "permissions",
            Self::EncryptionKey => "clientencryptionkeys",
            Self::Child(ChildKind::Item) => "docs",
            Self::Child(ChildKind::Conflict) => "conflicts",
            Self::Child(ChildKind::KeyRange) => "pkranges",
            Self::Child(ChildKind::Udf) => "udfs",
            Self::Child(ChildKind::Trigger) => "triggers",
            Self::Child(ChildKind::StoredProcedure) => "sprocs",
        }
    }
}

impl Rid {
    const EMPTY: Self = Self { bytes: [0; 16], len: 0 };

    /// Keeps the low 24 bits of `number`.
    pub fn offer(number: u32) -> Self {
        Self::EMPTY.extended(&number.to_le_bytes()[..3])
    }

    pub fn database(number: u32) -> Self {
        Self::EMPTY.extended(&number.to_le_bytes())
    }

    pub fn container(database: Self, number: u32) -> Self {
        database.extended(&(number | u32::from(CONTAINER_BIT)).to_le_bytes())
    }

    pub fn user(database: Self, number: u32) -> Self {
        database.extended(&(number & !u32::from(CONTAINER_BIT)).to_le_bytes())
    }

    pub fn permission(user: Self, number: u64) -> Self {
        user.extended(&number.to_le_bytes())
    }

    pub fn encryption_key(database: Self, number: u32) -> Self {
        database.extended(&[0; 4]).extended(&number.to_le_bytes()).extended(&ENCRYPTION_KEY_MARK)
    }

    pub fn child(container: Self, kind: ChildKind, number: u64) -> Self {
        container.extended(&(number | (kind as u64) << CHILD_KIND_SHIFT).to_le_bytes())
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut bytes = [0; 18];
        let len = RID_BASE64.decode_slice(text, &mut bytes).ok()?;
        Self::from_bytes(&bytes[..len])
    }

    /// Refuses a length or a kind that no resource has, and the number zero.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let rid = (bytes.len() <= 16).then(|| Self::EMPTY.extended(bytes))?;
        (rid.checked_kind().is_some() && rid.number() != 0).then_some(rid)
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }

    pub fn kind(self) -> RidKind {
        self.checked_kind().expect("every constructor makes a rid of a known kind")
    }

    /// The resource's own number, without its parents' or its kind.
    pub fn number(self) -> u64 {
        let own = match self.is_encryption_key() {
            true => &self.bytes[8..12],
            false => &self.as_bytes()[self.parent_len()..],
        };
        let number = own.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
        number & ((1 << CHILD_KIND_SHIFT) - 1)
    }

    pub fn parent(self) -> Option<Self> {
        let len = self.parent_len();
        (len > 0).then(|| Self::EMPTY.extended(&self.bytes[..len]))
    }

    /// The `_self` link, such as `dbs/AQAAAA==/colls/AQAAAIEAAAA=/`.
    pub fn self_link(self) -> String {
        let mut link = String::new();
        self.write_self_link(&mut link);
        link
    }

    pub(crate) fn write_self_link(self, out: &mut String) {
        if let Some(parent) = self.parent() {
            parent.write_self_link(out);
        }
        out.extend([self.kind().feed(), "/", &self.text(), "/"]);
    }

    pub(crate) fn text(self) -> ArrayString<24> {
        let mut digits = [0; 24];
        let len = RID_BASE64.encode_slice(self.as_bytes(), &mut digits).expect("16 bytes fit");
        let mut text = ArrayString::from_byte_string(&digits).expect("base64 is ASCII");
        text.truncate(len);
        text
    }

    fn extended(mut self, bytes: &[u8]) -> Self {
        self.bytes[usize::from(self.len)..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len() as u8;
        self
    }

    fn parent_len(self) -> usize {
        match self.len {
            8 => 4,
            16 if self.is_encryption_key() => 4,
            16 => 8,
            _ => 0,
        }
    }

    fn is_encryption_key(self) -> bool {
        self.bytes[4..8] == [0; 4] && self.bytes[12..] == ENCRYPTION_KEY_MARK
    }

    fn checked_kind(self) -> Option<RidKind> {
        match (self.len, self.bytes[4] & CONTAINER_BIT != 0) {
            (3, _) => Some(RidKind::Offer),
            (4, _) => Some(RidKind::Database),
            (8, true) => Some(RidKind::Container),
            (8, false) => Some(RidKind::User),
            (16, false) if self.is_encryption_key() => Some(RidKind::EncryptionKey),
            (16, false) => Some(RidKind::Permission),
            (16, true) => {
                let nibble = self.bytes[15] >> 4;
                ChildKind::ALL.into_iter().find(|&kind| kind as u8 == nibble).map(RidKind::Child)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Rid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

impl fmt::Debug for Rid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rid({self})")
    }
}

impl Serialize for Rid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Rid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text)
            .ok_or_else(|| de::Error::custom(format!("'{text}' is not a resource id")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layouts_are_those_that_the_sdks_parse() {
        let database = Rid::database(1);
        let container = Rid::container(database, 1);
        let user = Rid::user(database, 1);
        for (rid, text) in [
            (Rid::offer(1), "AQAA"),
            (database, "AQAAAA=="),
            (container, "AQAAAIEAAAA="),
            (user, "AQAAAAEAAAA="),
            (Rid::permission(user, 1), "AQAAAAEAAAABAAAAAAAAAA=="),
            (Rid::child(container, ChildKind::Item, 1), "AQAAAIEAAAABAAAAAAAAAA=="),
            (Rid::child(container, ChildKind::KeyRange, 2), "AQAAAIEAAAACAAAAAAAAUA=="),
            (Rid::child(container, ChildKind::StoredProcedure, 1), "AQAAAIEAAAABAAAAAAAAgA=="),
            (Rid::database(u32::MAX), "-----w=="),
        ] {
            assert_eq!(rid.to_string(), text);
            assert_eq!(Rid::parse(text), Some(rid));
        }
    }

    #[test]
    fn an_item_knows_its_link_and_number() {
        let rid = Rid::parse("AQAAAIEAAAAHAAAAAAAAAA==").unwrap();
        assert_eq!(rid.number(), 7);
        assert_eq!(
            rid.self_link(),
            "dbs/AQAAAA==/colls/AQAAAIEAAAA=/docs/AQAAAIEAAAAHAAAAAAAAAA==/"
        );
    }

    #[test]
    fn names_are_not_rids() {
        for name in ["", "orders", "database", "AAAAAA==", "a much longer name than any rid has"] {
            assert_eq!(Rid::parse(name), None, "{name}");
        }
    }
}
