use smallvec::SmallVec;

use crate::json::{self, JsonKind, JsonView};
use crate::limits::KEY_VALUE_BYTES_MAX;
use crate::{Epk, EpkRange, HashVersion, KeyPart, PropertyPath, Value};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyError {
    #[error("Partition key {0} is invalid.")]
    Malformed(String),
    #[error(
        "Supplied partition key length {0} is bigger than maximum allowed {KEY_VALUE_BYTES_MAX}."
    )]
    TooLong(usize),
}

/// The value of a partition key, or the first levels of a hierarchical one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PartitionKey(SmallVec<[KeyPart; 1]>);

impl PartitionKey {
    /// Reads the JSON array that clients send, such as `["tenant",5]`.
    pub fn parse(text: &str) -> Result<Self, KeyError> {
        let malformed = || KeyError::Malformed(text.to_owned());
        let array = json::parse(text.as_bytes()).map_err(|_| malformed())?;
        let part = |value: &Value| match value {
            Value::Array(_) => Err(malformed()),
            Value::Object(members) if !members.is_empty() => Err(malformed()),
            scalar => Ok(KeyPart::from(scalar)),
        };
        let key: Self =
            array.as_array().ok_or_else(malformed)?.iter().map(part).collect::<Result<_, _>>()?;
        key.check_length().map(|()| key)
    }

    pub fn check_length(&self) -> Result<(), KeyError> {
        self.0.iter().try_for_each(|part| match part {
            KeyPart::String(text) if text.len() > KEY_VALUE_BYTES_MAX => {
                Err(KeyError::TooLong(text.len()))
            }
            _ => Ok(()),
        })
    }

    pub fn parts(&self) -> &[KeyPart] {
        &self.0
    }
}

impl FromIterator<KeyPart> for PartitionKey {
    fn from_iter<I: IntoIterator<Item = KeyPart>>(parts: I) -> Self {
        Self(parts.into_iter().collect())
    }
}

/// The form that [`PartitionKey::parse`] reads.
impl std::fmt::Display for PartitionKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Value::from(self.0.iter().map(Value::from).collect::<Vec<_>>()).fmt(f)
    }
}

/// Where a container's items hold their key, and how it is hashed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeySchema {
    /// More than one makes the key hierarchical.
    pub paths: Vec<PropertyPath>,
    pub version: HashVersion,
}

impl KeySchema {
    pub fn extract(&self, item: JsonView<'_>) -> PartitionKey {
        let part = |path: &PropertyPath| {
            let found = path.find(item);
            let scalar = found.filter(|v| !matches!(v.kind(), JsonKind::Array | JsonKind::Object));
            scalar.map_or(KeyPart::Undefined, |scalar| KeyPart::from(&scalar.to_value()))
        };
        self.paths.iter().map(part).collect()
    }

    pub fn hash(&self, key: &PartitionKey) -> Epk {
        Epk::of(key.parts(), self.version)
    }

    /// The hashes of the items under a whole key or under a prefix of one.
    pub fn range(&self, key: &PartitionKey) -> EpkRange {
        if key.parts().len() < self.paths.len() {
            EpkRange::prefix(self.hash(key))
        } else {
            EpkRange::point(self.hash(key))
        }
    }
}
