//! Index keys, encoded so that the order of their bytes is the order of their values.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use cosmolite_model::{Epk, Number, Value};
use cosmolite_sql::Cut;
use foldhash::quality::FixedState;
use smallvec::SmallVec;
use triomphe::ThinArc;

/// Above the first byte of any column, whichever way that column runs.
const PAST_ALL_COLUMNS: u8 = 0xFF;
/// A group and a number fit in these, and so does most text.
const HEAD_WORDS: usize = 3;

/// The items whose key hashes start alike. An index that is grouped has them side by side, so a
/// query of one logical partition, or of one prefix of a hierarchical key, reads only its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Group {
    /// How much of a key hash counts.
    pub(super) key_bytes: usize,
    /// A hash of those bytes.
    tag: u64,
}

impl Group {
    pub(crate) const ALL: Self = Self { key_bytes: 0, tag: 0 };

    pub(crate) fn of_key(key: &Epk) -> Self {
        Self::with(key, usize::MAX)
    }

    pub(crate) fn with(key: &Epk, key_bytes: usize) -> Self {
        let bytes = key.as_bytes();
        match key_bytes {
            0 => Self::ALL,
            _ => {
                let tag = FixedState::default().hash_one(&bytes[..key_bytes.min(bytes.len())]);
                Self { key_bytes, tag }
            }
        }
    }

    pub(crate) fn is_one_key(self) -> bool {
        self.key_bytes == usize::MAX
    }
}

/// A group, and one value for each column of an index. No value's encoding is the start of another's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct IndexKey {
    /// The first bytes, filled up with zeros. Most comparisons end here, and follow no pointer.
    head: [u64; HEAD_WORDS],
    tail: Option<Tail>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Tail(ThinArc<(), u8>);

impl Ord for Tail {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.slice.cmp(&other.0.slice)
    }
}

impl PartialOrd for Tail {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl IndexKey {
    /// Parts the keys of a group by their first column, which always ascends.
    pub(super) fn of_cut(group: Group, cut: &Cut) -> Self {
        let mut key = KeyWriter::in_group(group);
        key.push(&cut.key, false);
        key.0.extend(cut.after.then_some(PAST_ALL_COLUMNS));
        key.finish()
    }
}

#[derive(Clone)]
pub(super) struct KeyWriter(SmallVec<[u8; 64]>);

impl KeyWriter {
    pub(super) fn in_group(group: Group) -> Self {
        let tag = group.tag.to_be_bytes();
        Self(SmallVec::from_slice(if group == Group::ALL { &[] } else { &tag }))
    }

    pub(super) fn finish(mut self) -> IndexKey {
        self.0.resize(self.0.len().max(8 * HEAD_WORDS), 0);
        let (head, tail) = self.0.split_at(8 * HEAD_WORDS);
        IndexKey {
            head: std::array::from_fn(|at| u64::from_be_bytes(head.as_chunks().0[at])),
            tail: (!tail.is_empty()).then(|| Tail(ThinArc::from_header_and_slice((), tail))),
        }
    }

    /// All arrays are one key, and so are all objects.
    pub(super) fn push(&mut self, value: &Value, descending: bool) {
        let start = self.0.len();
        self.0.push(value.type_rank() + 1);
        match value {
            Value::Bool(value) => self.0.push(u8::from(*value)),
            Value::Number(number) => self.push_number(*number),
            Value::String(text) => {
                // UTF-8 has no 0xFF, so adding one frees zero to end the string.
                self.0.extend(text.bytes().map(|byte| byte + 1));
                self.0.push(0);
            }
            _ => {}
        }
        if descending {
            self.0[start..].iter_mut().for_each(|byte| *byte = !*byte);
        }
    }

    /// The nearest double, then how far from it a large integer lies.
    fn push_number(&mut self, number: Number) {
        // Adding zero turns -0 into 0.
        let nearest = number.as_f64() + 0.0;
        let bits = nearest.to_bits();
        let ordered = if nearest < 0.0 { !bits } else { bits | 1 << 63 };
        let distance = number.as_i64().map_or(0, |whole| i128::from(whole) - nearest as i128);
        self.0.extend_from_slice(&ordered.to_be_bytes());
        self.0.extend_from_slice(&((distance + 0x8000) as u16).to_be_bytes());
    }
}

#[cfg(test)]
mod tests {
    use cosmolite_model::{Value, json};

    use super::{Group, KeyWriter};

    #[test]
    fn bytes_sort_as_values_do() {
        let listed = br#"[null, false, true, -1e300, -9223372036854775808, -9007199254740993, -2.5,
            -0.0, 0, 1e-300, 1, 1.0, 9007199254740992.0, 9007199254740993, 9223372036854775807,
            9223372036854775808, "", "\u0000", "a", "a\u0000", "ab", "a text that fills a key", "a text that fills a key and more",
            "a text that fills a key, too", "\uffff", "\ud83d\ude00", [], {}]"#;
        let listed = json::parse(listed).unwrap();
        let values = [&[Value::Undefined], listed.as_array().unwrap()].concat();
        let key = |value, descending| {
            let mut key = KeyWriter::in_group(Group::ALL);
            key.push(value, descending);
            key.finish()
        };
        for left in &values {
            for right in &values {
                assert_eq!(key(left, false).cmp(&key(right, false)), left.cmp(right));
                assert_eq!(key(left, true).cmp(&key(right, true)), right.cmp(left));
            }
        }
    }
}
