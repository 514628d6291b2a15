use std::borrow::Cow;

/// Undoes percent-encoding, or gives `None` if the result is not UTF-8. A `%` that starts no escape
/// stays. Every request needs this several times, and `percent_encoding` goes a byte at a time.
pub(crate) fn decode(text: &str) -> Option<Cow<'_, str>> {
    if !text.as_bytes().contains(&b'%') {
        return Some(text.into());
    }
    let digit = |byte: &u8| char::from(*byte).to_digit(16).map(|digit| digit as u8);
    let mut decoded = Vec::with_capacity(text.len());
    let mut pieces = text.as_bytes().split(|&byte| byte == b'%');
    decoded.extend_from_slice(pieces.next()?);
    for piece in pieces {
        let escape = piece.split_first_chunk();
        let escape =
            escape.and_then(|([high, low], rest)| Some((digit(high)? << 4 | digit(low)?, rest)));
        let (byte, rest) = escape.unwrap_or((b'%', piece));
        decoded.push(byte);
        decoded.extend_from_slice(rest);
    }
    String::from_utf8(decoded).ok().map(Cow::Owned)
}

#[cfg(test)]
mod tests {
    use percent_encoding::percent_decode_str;

    #[test]
    fn agrees_with_the_usual_decoder() {
        for text in ["", "é", "a%20b%2fc%C3%A9", "%", "%4", "%%41", "%4%41%", "%zz%é", "%FF", "%C3"]
        {
            assert_eq!(super::decode(text), percent_decode_str(text).decode_utf8().ok(), "{text}");
        }
    }
}
