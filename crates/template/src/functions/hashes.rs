//! Names that follow from other names. They match Azure's, so an id is the same here as there.

use uuid::{Uuid, uuid};

const GUID_NAMESPACE: Uuid = uuid!("11fb06fb-712d-4ddd-98c7-e71bbd588830");
const BASE32: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyz234567";

/// The template function `guid`, for arguments that have been joined by `-`.
pub fn guid(text: &str) -> String {
    Uuid::new_v5(&GUID_NAMESPACE, text.as_bytes()).to_string()
}

pub(super) fn unique_string(text: &str) -> String {
    let hash = murmur64(text.as_bytes());
    (0..13).map(|place| char::from(BASE32[(hash << (5 * place) >> 59) as usize])).collect()
}

/// Resource Manager's variant of MurmurHash3, with two lanes of 32 bits. No crate has it.
fn murmur64(bytes: &[u8]) -> u64 {
    const FACTORS: [u32; 2] = [0x239B_961B, 0xAB0E_9789];
    const ADDENDS: [u32; 2] = [0x561C_CD1B, 0x0BCA_A747];
    let mut lanes = [0_u32; 2];
    for block in bytes.chunks(8) {
        for (own, word) in block.chunks(4).enumerate() {
            let (other, turn) = (1 - own, 2 * own as u32);
            let word = word.iter().rfold(0, |word, byte| word << 8 | u32::from(*byte));
            lanes[own] ^=
                word.wrapping_mul(FACTORS[own]).rotate_left(15 + turn).wrapping_mul(FACTORS[other]);
            if block.len() == 8 {
                let mixed = lanes[own].rotate_left(19 - 3 * turn).wrapping_add(lanes[other]);
                lanes[own] = mixed.wrapping_mul(5).wrapping_add(ADDENDS[own]);
            }
        }
    }
    let cross = |[low, high]: [u32; 2]| {
        let low = low.wrapping_add(high);
        [low, high.wrapping_add(low)]
    };
    let avalanche = |lane: u32| {
        let lane = (lane ^ lane >> 16).wrapping_mul(0x85EB_CA6B);
        let lane = (lane ^ lane >> 13).wrapping_mul(0xC2B2_AE35);
        lane ^ lane >> 16
    };
    let [low, high] = cross(cross(lanes.map(|lane| lane ^ bytes.len() as u32)).map(avalanche));
    u64::from(high) << 32 | u64::from(low)
}
