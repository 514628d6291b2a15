//! Index keys, encoded so that the order of their bytes is the order of their values.

use cosmolite_model::{Number, ShortBytes, Value};
use cosmolite_sql::Cut;

/// Above the first byte of any column, whichever way that column runs.
const PAST_ALL_COLUMNS: u8 = 0xFF;

/// One value for each column of an index. No value's encoding is the start of another's.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct IndexKey(ShortBytes);

impl IndexKey {
    /// The start of every key in one group of a grouped index.
    pub(super) fn in_group(group: &[u8]) -> Self {
        Self(group.into())
    }

    /// Parts the keys of a group by their first column, which always ascends.
    pub(super) fn of_cut(group: &[u8], cut: &Cut) -> Self {
        let mut key = Self::in_group(group);
        key.push(&cut.key, false);
        key.0.extend(cut.after.then_some(PAST_ALL_COLUMNS));
        key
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

    use super::IndexKey;

    #[test]
    fn bytes_sort_as_values_do() {
        let listed = br#"[null, false, true, -1e300, -9223372036854775808, -9007199254740993, -2.5,
            -0.0, 0, 1e-300, 1, 1.0, 9007199254740992.0, 9007199254740993, 9223372036854775807,
            9223372036854775808, "", "\u0000", "a", "a\u0000", "ab", "\uffff", "\ud83d\ude00", [], {}]"#;
        let listed = json::parse(listed).unwrap();
        let values = [&[Value::Undefined], listed.as_array().unwrap()].concat();
        let key = |value, descending| {
            let mut key = IndexKey::default();
            key.push(value, descending);
            key
        };
        for left in &values {
            for right in &values {
                assert_eq!(key(left, false).cmp(&key(right, false)), left.cmp(right));
                assert_eq!(key(left, true).cmp(&key(right, true)), right.cmp(left));
            }
        }
    }
}
