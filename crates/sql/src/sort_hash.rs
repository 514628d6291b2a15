//! The order among arrays, and among objects, as `ORDER BY` keys. The service sorts them by a hash
//! of their contents. The .NET SDK computes the same hash to merge ranges and to resume, so under
//! any other order it loses rows.

use cosmolite_model::{Number, Value};

const ROOT: u128 = join(0xbfc2_359e_afc0_e2b7, 0x8846_e002_84c4_cf1f);
const NULL: u128 = join(0x1380_f68b_b3b0_cfe4, 0x156c_918b_f564_ee48);
const FALSE: u128 = join(0xc1be_517f_e893_b40c, 0xe9fc_8a4c_531c_d0dd);
const TRUE: u128 = join(0xf86d_4abf_9a41_2e74, 0x7884_8836_5c8a_985d);
const NUMBER: u128 = join(0x2400_e8b8_94ce_9c2a, 0x790b_e1ea_bd7b_9481);
const STRING: u128 = join(0x61f5_3f0a_4420_4cfb, 0x0948_1be8_ef4b_56dd);
const ARRAY: u128 = join(0xfa57_3b01_4c4d_c18e, 0xa014_512c_858e_b115);
const OBJECT: u128 = join(0x77b2_85ac_511a_ef30, 0x3dcf_1872_4582_2449);
const ELEMENT: u128 = join(0xfe05_7204_216d_b999, 0x5b1c_c317_8bd9_c593);
const MEMBER: u128 = join(0xc915_dde0_5849_2a8a, 0x7c8b_e2eb_a72e_4634);

pub(crate) const fn join(low: u64, high: u64) -> u128 {
    (high as u128) << 64 | low as u128
}

/// The value by which a key sorts. A scalar is its own.
pub(crate) fn sort_key(key: Value) -> Value {
    match key {
        Value::Array(_) | Value::Object(_) => hashed(key.as_object().is_some(), hash(&key, ROOT)),
        scalar => scalar,
    }
}

/// Sorts by type and then by the hash's little-endian bytes. It is an array in either case, so it
/// lies between `[]` and `{}`, which remain the bounds of all such keys.
pub(crate) fn hashed(is_object: bool, hash: u128) -> Value {
    vec![is_object.into(), format!("{:032x}", hash.swap_bytes()).into()].into()
}

fn hash(value: &Value, seed: u128) -> u128 {
    match value {
        Value::Undefined => seed,
        Value::Null => mix(NULL, seed),
        Value::Bool(truth) => mix(if *truth { TRUE } else { FALSE }, seed),
        Value::Number(number) => murmur3(&number_bytes(*number), mix(NUMBER, seed)),
        Value::String(text) => murmur3(text.as_bytes(), mix(STRING, seed)),
        Value::Array(elements) => (elements.iter().zip(ELEMENT..))
            .fold(mix(ARRAY, seed), |all, (element, seed)| mix(hash(element, seed), all)),
        Value::Object(members) => {
            let each = members
                .iter()
                .map(|(name, member)| hash(member, murmur3(name.as_bytes(), mix(STRING, MEMBER))));
            match each.fold(0, |all, member| all ^ member) {
                0 => mix(OBJECT, seed),
                all => mix(all, mix(OBJECT, seed)),
            }
        }
    }
}

/// A double, rounded toward zero, and then the bits of an integer that the double had no room for.
fn number_bytes(number: Number) -> Vec<u8> {
    let (double, extra) = match number {
        Number::Float(double) => (double, 0),
        Number::Int(integer) => {
            let size = integer.unsigned_abs();
            let lost_bits = (u64::BITS - size.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS);
            let lost = size & ((1 << lost_bits) - 1);
            (((size - lost) as f64).copysign(integer as f64), (lost << (16 - lost_bits)) as u16)
        }
    };
    [&double.to_le_bytes()[..], &extra.to_le_bytes()].concat()
}

fn mix(word: u128, seed: u128) -> u128 {
    murmur3(&word.to_le_bytes(), seed)
}

/// MurmurHash3 x64-128 with a seed of 128 bits, where the `murmur3` crate takes only 32.
fn murmur3(bytes: &[u8], seed: u128) -> u128 {
    const C1: u64 = 0x87c3_7b91_1142_53d5;
    const C2: u64 = 0x4cf5_ad43_2745_937f;
    let (mut low, mut high) = (seed as u64, (seed >> 64) as u64);
    for chunk in bytes.chunks(16) {
        let block = chunk.iter().rfold(0, |block, byte| block << 8 | u128::from(*byte));
        let is_whole = chunk.len() == 16;
        low ^= (block as u64).wrapping_mul(C1).rotate_left(31).wrapping_mul(C2);
        if is_whole {
            low = low.rotate_left(27).wrapping_add(high).wrapping_mul(5).wrapping_add(0x52dc_e729);
        }
        high ^= ((block >> 64) as u64).wrapping_mul(C2).rotate_left(33).wrapping_mul(C1);
        if is_whole {
            high = high.rotate_left(31).wrapping_add(low).wrapping_mul(5).wrapping_add(0x3849_5ab5);
        }
    }
    let blend =
        |low: u64, high: u64| (low.wrapping_add(high), high.wrapping_add(low).wrapping_add(high));
    let (low, high) = blend(low ^ bytes.len() as u64, high ^ bytes.len() as u64);
    let (low, high) = blend(avalanche(low), avalanche(high));
    join(low, high)
}

fn avalanche(word: u64) -> u64 {
    let fold = |word: u64| word ^ word >> 33;
    fold(fold(fold(word).wrapping_mul(0xff51_afd7_ed55_8ccd)).wrapping_mul(0xc4ce_b9fe_1a85_ec53))
}

#[cfg(test)]
mod tests {
    use cosmolite_model::json;

    use super::*;

    #[test]
    fn hashes_are_those_that_the_dotnet_sdk_computes() {
        let cases: [(&str, i64, i64); 9] = [
            ("[]", -6706074647855398782, 9031114912533472255),
            ("{}", 1457042291250783704, 1493060239874959160),
            ("[0]", 744847658927082520, -5823992772122102489),
            ("[1.0]", 3156792105152516121, -4093997899287633148),
            (r#"[null,true,false,"",-1.5]"#, 6893068745218290000, 9097066154346930660),
            ("[9007199254740993,-9007199254740993]", 4002619558766186308, -2250569984016487798),
            (
                "[-9223372036854775808,9223372036854775807]",
                6021894717780874848,
                -5463518237336426548,
            ),
            (r#"{"a":1}"#, 6626721030009087975, 3382389252530516517),
            (
                r#"{"b":[{}],"é":"a string of more than sixteen bytes"}"#,
                7037359747326189687,
                -3605414912039493744,
            ),
        ];
        for (text, low, high) in cases {
            let value = json::parse(text.as_bytes()).unwrap();
            assert_eq!(hash(&value, ROOT), join(low as u64, high as u64), "{text}");
        }
    }
}
