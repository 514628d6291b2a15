use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn any_bytes() -> impl Strategy<Value = &'static [u8]> {
    // Long enough for a length of two bytes.
    static TEXT: [u8; 300] = [0x81; 300];
    (0..TEXT.len()).prop_map(|length| &TEXT[..length])
}

fn any_row() -> impl Strategy<Value = Row<'static>> {
    let scalar = prop_oneof![
        any::<bool>().prop_map(Scalar::Bool),
        any::<i32>().prop_map(Scalar::I32),
        any::<u32>().prop_map(Scalar::U32),
        (0.0..1e9).prop_map(Scalar::F64),
        any_bytes().prop_map(Scalar::Utf8),
    ];
    let variable = prop::array::uniform5(option::of(any_bytes()));
    (any::<[Option<i32>; 2]>(), variable, prop::array::uniform5(option::of(scalar)))
        .prop_map(|(fixed, variable, sparse)| Row { fixed, variable, sparse })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn rows_round_trip(rows in vec(any_row(), 0..4)) {
        let stream = write(&OPERATION, rows.clone());
        prop_assert_eq!(read(&OPERATION, &stream), Ok(rows));
    }

    #[test]
    fn damage_after_the_segment_is_found(row in any_row(), at: prop::sample::Index, flip in 1_u8..) {
        let mut stream = write(&OPERATION, [row]);
        *at.get_mut(&mut stream[10..]) ^= flip;
        prop_assert!(read(&OPERATION, &stream).is_err());
    }

    #[test]
    fn whatever_is_read_from_any_bytes_can_be_written(bytes in vec(0_u8..0x1A, 9..24)) {
        let input = [&[0x81, 0x70, 0x54, 0xe1, 0x7f], &bytes[..]].concat();
        if let Ok(row) = Row::read(&OPERATION, &input) {
            let stream = write(&OPERATION, [row.clone()]);
            prop_assert_eq!(read(&OPERATION, &stream), Ok(vec![row]));
        }
    }
}

#[test]
fn a_result_has_the_bytes_that_the_sdk_reads() {
    let result = Row {
        fixed: [Some(201), None],
        variable: [Some(b"\"8\""), None, None, None, None],
        sparse: [None, Some(Scalar::F64(5.5)), None, None, None],
    };
    let expected: [&[u8]; 4] = [
        b"\x81\xf0\xd8\xff\x7f\x01\x0a\0\0\0",
        b"\x81\xf1\xd8\xff\x7f\x1c\0\0\0\xda\x2d\xc2\x9b",
        b"\x81\x71\x54\xe1\x7f\x05\xc9\0\0\0\0\0\0\0\x03\"8\"",
        b"\x10\x06\0\0\0\0\0\0\x16\x40",
    ];
    assert_eq!(write(&RESULT, [result]), expected.concat());
}

#[test]
fn fields_outside_the_schema_are_skipped_unless_they_nest() {
    let with_fields = |fields: &[u8]| [b"\x81\x70\x54\xe1\x7f\0\0\0\0\0\0\0\0\0", fields].concat();
    // An i64 with a name of two bytes, and then the last column.
    let named = with_fields(b"\x08\x0fab12345678\x03\x0c");
    let sparse = [None, None, None, None, Some(Scalar::Bool(true))];
    assert_eq!(Row::read(&OPERATION, &named), Ok(Row { sparse, ..Row::default() }));

    for (fields, error) in [
        (&b"\x1e\x08"[..], RowError::UnexpectedType(0x1e)),
        (b"\x14\x09\xff\xff\xff\xff\x0f", RowError::Truncated),
        (&[0xff; 11], RowError::LongNumber),
    ] {
        assert_eq!(Row::read(&OPERATION, &with_fields(fields)), Err(error));
    }
    assert_eq!(Row::read(&RESULT, &named), Err(RowError::UnexpectedSchema));
}
