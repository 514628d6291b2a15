use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Decodes the value that is spelled in hex digits, without the preamble.
fn decode(hex: &str) -> Result<String> {
    let digits = hex.replace(' ', "");
    let byte = |at: usize| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    let body: Vec<u8> =
        [PREAMBLE].into_iter().chain((0..digits.len()).step_by(2).map(byte)).collect();
    to_text(&body)
}

fn check(cases: &[(&str, &str)]) {
    for (hex, text) in cases {
        assert_eq!(decode(hex).as_deref(), Ok(*text), "{hex}");
    }
}

#[test]
fn scalars() {
    check(&[
        ("1F", "31"),
        ("C7 FFFFFFFFFFFFFFFF", "18446744073709551615"),
        ("C8 FF", "255"),
        ("C9 FEFF", "-2"),
        ("CA 00000100", "65536"),
        ("CB 0000000000000080", "-9223372036854775808"),
        ("CC 000000000000F83F", "1.5"),
        ("CD 0000C0BF", "-1.5"),
        ("D8 80", "-128"),
        ("DC FFFFFFFF", "4294967295"),
        ("E2 03 D0D1D2", "[null,false,true]"),
    ]);
}

#[test]
fn strings() {
    check(&[
        ("2C", r#""id""#),
        ("80", r#""""#),
        ("83 22C3A9", r#""\"é""#),
        ("C0 01 61", r#""a""#),
        ("C1 0100 61", r#""a""#),
        ("C2 01000000 61", r#""a""#),
        ("71 01 01 FBFF", r#""+/8=""#),
        ("72 0100 00 616263", r#""YWJj""#),
        ("73 01 FE FBFF", r#""-_8""#),
        ("75 1032547698BADCFE1032547698BADCFE", r#""01234567-89ab-cdef-0123-456789abcdef""#),
        ("76 1032547698BADCFE1032547698BADCFE", r#""01234567-89AB-CDEF-0123-456789ABCDEF""#),
        ("77 1032547698BADCFE1032547698BADCFE", r#""\"01234567-89ab-cdef-0123-456789abcdef\"""#),
        ("78 03 BA0C", r#""abc""#),
        ("79 02 1F", r#""F1""#),
        ("7A 06 1373EC", r#""2026-T""#),
        ("7B 03 61 1002", r#""abc""#),
        ("7C 03 61 2064", r#""abz""#),
        ("7D 02 41 4008", r#""Ab""#),
        ("7E 02 C134", r#""Ai""#),
        ("7F 0200 C134", r#""Ai""#),
        ("E2 0C 826869 C303 C40300 C5030000", r#"["hi","hi","hi","hi"]"#),
    ]);
}

#[test]
fn containers() {
    check(&[
        ("E0", "[]"),
        ("E8", "{}"),
        ("E1 E9 2C 05", r#"[{"id":5}]"#),
        ("E3 0200 0102", "[1,2]"),
        ("E4 02000000 0102", "[1,2]"),
        ("E5 02 02 0102", "[1,2]"),
        ("E7 02000000 02000000 0102", "[1,2]"),
        ("EA 05 2C01 816102", r#"{"id":1,"a":2}"#),
        ("EE 0200 0100 2C01", r#"{"id":1}"#),
        ("F0 D8 02 01FF", "[1,-1]"),
        ("F1 CD 0100 0000C03F", "[1.5]"),
        ("F2 F0 D7 02 03 010203040506", "[[1,2],[3,4],[5,6]]"),
        ("F3 F1 D9 0100 0200 0100FFFF", "[[1],[-1]]"),
    ]);
}

#[test]
fn damage_is_named() {
    for (hex, cause) in [
        ("", "ends inside"),
        ("C2 FFFFFFFF", "ends inside"),
        ("E4 FFFFFFFF 01", "ends inside"),
        ("C3 7F", "ends inside"),
        ("C3 01", "marker 0xC3"),
        ("40", "marker 0x40"),
        ("E9 01 01", "marker 0x01"),
        ("F0 E0 01", "marker 0xE0"),
        ("01 01", "bytes after"),
        ("81 FF", "not UTF-8"),
        ("7B 01 FF 0F", "not ASCII"),
        ("71 00 02", "bad padding"),
        ("CC 000000000000F07F", "not finite"),
        ("E5 02 03 0102", "size is not"),
        ("E2 01 C801", "size is not"),
    ] {
        let message = decode(hex).unwrap_err().to_string();
        assert!(message.contains(cause), "{hex}: {message}");
    }
}

#[test]
fn depth_and_expansion_are_bounded() {
    assert_eq!(decode(&"E1".repeat(100_000)), Err(BinaryJsonError::TooDeep));
    // Each seven bytes stand for 65,535 empty rows.
    let rows = "F3 F1 D7 0000 FFFF".repeat(100);
    assert_eq!(decode(&format!("E3 BC02 {rows}")), Err(BinaryJsonError::TooLarge));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(4000) })]

    #[test]
    fn any_bytes_give_valid_json_or_an_error(bytes in prop::collection::vec(any::<u8>(), 0..6)) {
        if let Ok(text) = to_text(&[&[PREAMBLE], &bytes[..]].concat()) {
            prop_assert!(json::parse(text.as_bytes()).is_ok(), "{text}");
        }
    }
}

#[test]
fn what_is_written_reads_back_the_same() {
    let long = "é\"".repeat(40);
    let value = serde_json::json!({
        "numbers": [0, 31, 32, -1, i64::MAX, 1.5, -1e300],
        "others": [null, true, false, "", [], {}, [[]]],
        long.clone(): long,
    });
    let document = cosmolite_model::Document::parse(value.to_string().as_bytes()).unwrap();
    assert_eq!(super::to_text(&super::from_text(document.view())).unwrap(), document.as_str());
}
