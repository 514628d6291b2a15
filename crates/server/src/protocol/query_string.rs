//! The part of a URL after `?`.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// The first value that has this name. A `+` stays a `+`, since it may belong to a rid.
pub(crate) fn parameter<'a>(query: &'a str, name: &str) -> Option<Cow<'a, str>> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy();
    let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
    pairs.find(|(sent, _)| decode(sent) == name).map(|(_, value)| decode(value))
}

#[cfg(test)]
mod tests {
    use super::parameter;

    #[test]
    fn names_and_values_are_unescaped_and_a_plus_is_kept() {
        let query = "flag&%24for=a+b%2Fc&$for=second";
        assert_eq!(parameter(query, "$for").as_deref(), Some("a+b/c"));
        assert_eq!(parameter(query, "for"), None);
    }
}
