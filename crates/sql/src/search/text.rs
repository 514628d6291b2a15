//! Finds words and phrases in a text, and scores it by BM25.

use std::sync::OnceLock;

use cosmolite_model::json::{JsonKind, JsonView};
use cosmolite_model::{Text, Value};

use super::Language;
use super::language::STEMMED_BYTES_MAX;
use crate::path::ItemPath;

/// BM25's `k1`: how soon more occurrences of a term stop counting.
const SATURATION: f64 = 1.2;
/// BM25's `b`: how much a long text is marked down.
const LENGTH_WEIGHT: f64 = 0.75;
/// A search of one text cannot be interrupted, so this bounds its time.
const PAIRS_MAX: usize = 50_000_000;
/// Counting the edits between two words costs about as much as this many plain comparisons.
const FUZZY_PAIR_WEIGHT: usize = 50;
/// The service's limit on the distance of a fuzzy term.
pub(crate) const EDITS_MAX: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("A full-text search would compare over {PAIRS_MAX} pairs of words. Use fewer terms.")]
pub struct TooManyTerms;

/// The texts at one path of each document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextPath {
    pub path: ItemPath,
    pub language: Language,
}

impl TextPath {
    /// The words of all the texts that the item has here. `None` if it has no text.
    pub fn words_in(&self, item: JsonView<'_>) -> Option<Words> {
        let mut all = None::<Words>;
        self.path.for_each_value(item, &mut |value| {
            let Some(text) = value.and_then(JsonView::as_str) else { return };
            let more = Words::of(&text, self.language);
            match &mut all {
                Some(all) => all.words.extend(more.words),
                None => all = Some(more),
            }
        });
        all
    }

    pub(crate) fn is_in(&self, item: JsonView<'_>) -> bool {
        self.path.find(item).is_some_and(|value| value.kind() == JsonKind::String)
    }
}

/// A text or a search term, as its runs of letters and digits, in lowercase, less the stop words.
#[derive(Clone, Debug)]
pub struct Words {
    language: Language,
    words: Vec<Word>,
}

#[derive(Clone, Debug)]
struct Word {
    text: Text,
    /// Stemming is most of the cost of a search, and few words need it.
    stem: OnceLock<Text>,
}

impl Words {
    pub(crate) fn of(text: &str, language: Language) -> Self {
        let lowercase = text.to_lowercase().replace('’', "'");
        let is_kept = |word: &&str| !word.is_empty() && !language.is_stop_word(word);
        // An apostrophe ends a word, but some stop words have one inside.
        let words = (lowercase.split(|letter: char| !letter.is_alphanumeric() && letter != '\''))
            .filter(|run| !(run.contains('\'') && language.is_stop_word(run.trim_matches('\''))))
            .flat_map(|run| run.split('\''))
            .filter(is_kept)
            .map(Word::new);
        Self { language, words: words.collect() }
    }

    pub fn count(&self) -> usize {
        self.words.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Text> {
        self.words.iter().map(|word| &word.text)
    }

    /// How often the words of the phrase stand here in a row.
    fn occurrences(&self, Term { phrase, edits }: &Term) -> usize {
        if phrase.words.is_empty() {
            return 0;
        }
        let alike = |(left, right): (&Word, &Word)| {
            left.is_like(right, self.language) || left.is_near(right, *edits, self.language)
        };
        let runs = self.words.windows(phrase.count());
        runs.filter(|run| run.iter().zip(&phrase.words).all(alike)).count()
    }
}

/// A word or a phrase to search for.
#[derive(Clone, Debug)]
pub struct Term {
    phrase: Words,
    /// How many letters of each word may be added, dropped or changed.
    edits: usize,
}

impl Term {
    pub(crate) fn exact(text: &str, language: Language) -> Self {
        Self { phrase: Words::of(text, language), edits: 0 }
    }

    pub(crate) fn read(term: &Value, language: Language) -> Option<Self> {
        Self::parts(term).map(|(text, edits)| Self { edits, ..Self::exact(text, language) })
    }

    /// The text and the distance of a string, or of an object like `{term: "red", distance: 1}`.
    pub(crate) fn parts(term: &Value) -> Option<(&str, usize)> {
        if let Value::String(text) = term {
            return Some((text, 0));
        }
        let edits = term.get("distance").map_or(Some(0), Value::as_i64)?.try_into().ok()?;
        (edits <= EDITS_MAX).then_some((term.get("term")?.as_str()?, edits))
    }

    pub fn is_fuzzy(&self) -> bool {
        self.edits > 0
    }

    /// The stem of each of its words.
    pub fn stems(&self) -> impl ExactSizeIterator<Item = &Text> {
        self.phrase.words.iter().map(|word| word.stem(self.phrase.language))
    }

    /// Whether a word of a text, which has that stem, is near enough to the term's word `at`.
    pub fn is_near(&self, at: usize, word: &Text, stem: &Text) -> bool {
        let other = Word { text: word.clone(), stem: stem.clone().into() };
        other.is_near(&self.phrase.words[at], self.edits, self.phrase.language)
    }

    /// The cost of holding it against one word of a text.
    fn pairs(&self) -> usize {
        self.phrase.count() * if self.edits == 0 { 1 } else { FUZZY_PAIR_WEIGHT }
    }
}

impl Word {
    fn new(text: &str) -> Self {
        Self { text: text.into(), stem: OnceLock::new() }
    }

    /// A misspelt word may stem differently, so the words count as well as their stems.
    fn is_near(&self, other: &Self, edits: usize, language: Language) -> bool {
        let within = |left: &str, right: &str| {
            left.chars().count().abs_diff(right.chars().count()) <= edits
                && strsim::levenshtein(left, right) <= edits
        };
        edits > 0
            && self.text.len().max(other.text.len()) <= STEMMED_BYTES_MAX
            && (within(&self.text, &other.text)
                || within(self.stem(language), other.stem(language)))
    }

    fn is_like(&self, other: &Self, language: Language) -> bool {
        // A stemmer changes a first letter only to take off its accent.
        let (mine, theirs) = (self.text.as_bytes()[0], other.text.as_bytes()[0]);
        let may_agree = mine == theirs || !mine.is_ascii() || !theirs.is_ascii();
        may_agree && self.stem(language) == other.stem(language)
    }

    fn stem(&self, language: Language) -> &Text {
        self.stem.get_or_init(|| language.stem(&self.text))
    }
}

/// What BM25 needs to know of one text.
pub(crate) struct Frequencies {
    pub words: usize,
    /// Of each term.
    pub occurrences: Vec<usize>,
}

impl Frequencies {
    pub(crate) fn of(text: &Words, terms: &[Term]) -> Result<Self, TooManyTerms> {
        if text.count().saturating_mul(terms.iter().map(Term::pairs).sum()) > PAIRS_MAX {
            return Err(TooManyTerms);
        }
        let occurrences = terms.iter().map(|term| text.occurrences(term)).collect();
        Ok(Self { words: text.count(), occurrences })
    }
}

/// What BM25 needs to know of all the texts at one path.
pub(crate) struct Statistics {
    pub documents: f64,
    pub words: f64,
    /// How many documents have each term.
    pub hits: Vec<f64>,
}

impl Statistics {
    pub(crate) fn empty(terms: usize) -> Self {
        Self { documents: 0.0, words: 0.0, hits: vec![0.0; terms] }
    }

    /// Counts a document, which may have no text at the path.
    pub(crate) fn add(&mut self, text: Option<&Frequencies>) {
        self.documents += 1.0;
        let Some(text) = text else { return };
        self.words += text.words as f64;
        for (hits, occurrences) in self.hits.iter_mut().zip(&text.occurrences) {
            *hits += f64::from(*occurrences > 0);
        }
    }

    /// Reads the last three arguments of `_FullTextScore`.
    pub(crate) fn read([documents, words, hits]: [&Value; 3]) -> Option<Self> {
        let hits = hits.as_array()?.iter().map(Value::as_f64).collect::<Option<_>>()?;
        Some(Self { documents: documents.as_f64()?, words: words.as_f64()?, hits })
    }

    /// Whether some documents could have these statistics.
    pub(crate) fn is_plausible(&self) -> bool {
        let is_count = |count: &f64| (0.0..=self.documents).contains(count);
        self.documents < u64::MAX as f64 && is_count(&0.0) && self.hits.iter().all(is_count)
    }

    /// Gives the BM25 score of a text.
    pub(crate) fn scorer(&self) -> impl Fn(&Frequencies) -> f64 {
        let rarity = |hits: &f64| ((self.documents - hits + 0.5) / (hits + 0.5)).ln_1p();
        let rarities: Vec<_> = self.hits.iter().map(rarity).collect();
        move |text| {
            // A client gathers statistics before it scores, so they may be of no words at all.
            let relative_length = text.words as f64 * self.documents / self.words.max(1.0);
            let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * relative_length);
            let terms = text.occurrences.iter().zip(&rarities).map(|(occurrences, rarity)| {
                let frequency = *occurrences as f64;
                rarity * frequency * (SATURATION + 1.0) / (frequency + damping)
            });
            terms.sum()
        }
    }
}
