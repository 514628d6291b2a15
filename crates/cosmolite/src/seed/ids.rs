//! Gives an item the string id that the service demands, as Microsoft's migration tool does.

use std::fmt::{self, Display};
use std::ops::AddAssign;

use cosmolite_model::Guid;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::wrappers;

/// How many items of a file needed help with their ids. It prints as sentences, or as nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct IdRepairs {
    /// These had no id, or a null one, and got a random GUID.
    pub generated: usize,
    /// These had a number, which became a string.
    pub numeric: usize,
}

#[derive(Deserialize)]
struct WithId<'a> {
    #[serde(borrow)]
    id: &'a RawValue,
}

impl IdRepairs {
    /// Returns the item's new text, if it needs one.
    pub(super) fn repair(&mut self, item: &RawValue) -> Result<Option<String>, String> {
        let text = item.get();
        let Some(after_brace) = text.strip_prefix('{') else {
            return Err("an item must be a JSON object, and this is not one".into());
        };
        let Ok(WithId { id }) = serde_json::from_str(text) else {
            // The engine has the words for a name that is no text, and the rule for a repeated id.
            let members = wrappers::members(item).filter(|members| !members.contains_key("id"));
            let Some(members) = members else { return Ok(None) };
            if let Some(name) = members.keys().find(|name| name.trim().eq_ignore_ascii_case("id")) {
                return Err(format!(
                    "this item has '{name}' but no 'id', and only that spelling is an id; rename \
                     it, or add an 'id' beside it"
                ));
            }
            let comma = if members.is_empty() { "" } else { "," };
            return Ok(Some(format!(r#"{{"id":"{}"{comma}{after_brace}"#, self.generate())));
        };
        let new = match id.get() {
            string if string.starts_with('"') => return Ok(None),
            "null" => self.generate(),
            other => {
                self.numeric += 1;
                number_as_id(other)
                    .ok_or("an id must be a string or a number, and this is neither")?
            }
        };
        let start = id.get().as_ptr().addr() - text.as_ptr().addr();
        Ok(Some(format!(r#"{}"{new}"{}"#, &text[..start], &text[start + id.get().len()..])))
    }

    fn generate(&mut self) -> String {
        self.generated += 1;
        Guid::of_random_bits(fastrand::u128(..)).to_string()
    }
}

/// A whole number keeps every digit, however long. Tools that hold it as a float write 7 as `7.0`.
fn number_as_id(text: &str) -> Option<String> {
    let whole = text.split_once('.').filter(|(_, rest)| rest.bytes().all(|digit| digit == b'0'));
    let digits = whole.map_or(text, |(whole, _)| whole);
    if digits.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(digits.to_owned());
    }
    text.parse().ok().filter(|number: &f64| number.is_finite()).map(|number| number.to_string())
}

impl AddAssign for IdRepairs {
    fn add_assign(&mut self, other: Self) {
        self.generated += other.generated;
        self.numeric += other.numeric;
    }
}

impl Display for IdRepairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.generated, "had no id and got a generated one"),
            (self.numeric, "had a numeric id, which became a string"),
        ];
        let sentences = counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| {
            format!("{count} {} {what}.", if *count == 1 { "item" } else { "items" })
        });
        f.write_str(&Vec::from_iter(sentences).join(" "))
    }
}
