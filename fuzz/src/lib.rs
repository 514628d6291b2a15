//! The fuzz targets. Each module has `check`, which panics if an input finds a fault, and `seeds`,
//! the inputs that the fuzzer starts from. `README.md` says what each one checks.

mod server;

use std::fs;
use std::path::Path;

macro_rules! targets {
    ($($target:ident),*) => {
        $(pub mod $target;)*

        /// Every target passes its own seeds.
        #[cfg(test)]
        mod tests {
            $(#[test]
            fn $target() {
                crate::$target::seeds().iter().for_each(|seed| crate::$target::check(seed));
            })*
        }
    };
}

targets! {
    authorization, binary_json, continuation, functions, hybridrow, json, patch, request, rntbd,
    seed, sql, template
}

/// Makes a libFuzzer program of a module.
#[macro_export]
macro_rules! entry_point {
    ($target:ident) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::add_to_corpus(stringify!($target), &$crate::$target::seeds()),
            |input: &[u8]| $crate::$target::check(input)
        );
    };
}

/// Writes them to the folder that cargo-fuzz is about to read.
pub fn add_to_corpus(target: &str, seeds: &[Vec<u8>]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&folder).expect("the corpus folder can be made");
    for (index, seed) in seeds.iter().enumerate() {
        fs::write(folder.join(format!("seed-{index}")), seed).expect("the corpus can be written");
    }
}

fn owned<T: AsRef<[u8]>>(seeds: impl IntoIterator<Item = T>) -> Vec<Vec<u8>> {
    seeds.into_iter().map(|seed| seed.as_ref().to_vec()).collect()
}

/// Encodes each `<...>`, so that the fuzzer can change what a token holds inside its base64.
fn encode_bracketed(text: &str, base64: &impl base64::Engine) -> String {
    let encode = |part: &str| match part.split_once('>') {
        Some((inside, after)) => base64.encode(inside) + after,
        None => part.to_owned(),
    };
    text.split('<').map(encode).collect()
}
