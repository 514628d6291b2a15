//! The languages of full-text search: how each stems a word, and which words it passes over.

use std::sync::LazyLock;

use cosmolite_model::Text;
use foldhash::HashSet;
use frostem::{Algorithm, Stemmer};

/// A longer run of letters is no word of any language, and is matched as it stands.
pub(super) const STEMMED_BYTES_MAX: usize = 64;

/// A tag and its Snowball stemmer.
const LANGUAGES: [(&str, Algorithm); 7] = [
    ("en-US", Algorithm::English),
    ("de-DE", Algorithm::German),
    ("es-ES", Algorithm::Spanish),
    ("fr-FR", Algorithm::French),
    ("it-IT", Algorithm::Italian),
    ("pt-BR", Algorithm::Portuguese),
    ("pt-PT", Algorithm::Portuguese),
];

/// The words that Microsoft lists on its page "Stopwords for Full Text Search"
/// (`learn.microsoft.com/azure/cosmos-db/gen-ai/stopwords`, March 2025). It has none for the other
/// languages.
static ENGLISH_STOP_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("english_stop_words.txt").split_whitespace().collect());

/// A language that a full-text policy may name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language(usize);

impl Language {
    pub const ENGLISH: Self = Self(0);

    pub fn tagged(tag: &str) -> Option<Self> {
        Self::tags().position(|known| known.eq_ignore_ascii_case(tag)).map(Self)
    }

    pub fn tags() -> impl Iterator<Item = &'static str> {
        LANGUAGES.iter().map(|(tag, ..)| *tag)
    }

    pub(crate) fn tag(self) -> &'static str {
        LANGUAGES[self.0].0
    }

    pub fn stem(self, lowercase: &str) -> Text {
        match lowercase.len() {
            ..=STEMMED_BYTES_MAX => Stemmer::new(LANGUAGES[self.0].1).stem(lowercase).into(),
            _ => lowercase.into(),
        }
    }

    pub(super) fn is_stop_word(self, lowercase: &str) -> bool {
        self == Self::ENGLISH && ENGLISH_STOP_WORDS.contains(lowercase)
    }
}
