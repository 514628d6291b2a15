//! An inverted index of the texts at one path.

use std::hash::BuildHasher;

use cosmolite_model::Text;
use cosmolite_sql::{Term, TextPath, Words};
use foldhash::quality::FixedState;
use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use super::{Buildable, Indexes};
use crate::store::Item;
use crate::support::snapshot_map::{Entries, SnapshotMap};

/// A hash of a stem, and the number of an item whose text has it.
type Posting = (u64, u64);

/// The postings of one stem, by number.
pub(crate) type StemPostings<'a> = Entries<'a, Posting, Counts>;

/// No word has this stem. Every text is posted under it, with its length.
const ANY_TEXT: &str = "";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Counts {
    pub(crate) occurrences: u32,
    /// The length of the text stands in each posting, so that scoring reads no item.
    pub(crate) words: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct TextIndex {
    postings: SnapshotMap<Posting, Counts>,
    /// Each word with its stem, and how often it occurs. Fuzzy terms are held against these.
    vocabulary: SnapshotMap<Text, (Text, u64)>,
    /// The length of all texts together.
    pub(crate) words: u64,
}

impl TextIndex {
    pub(crate) fn all_texts(&self) -> StemPostings<'_> {
        self.with_stem(ANY_TEXT)
    }

    /// How many words of the vocabulary [`Self::postings_of`] would compare.
    pub(crate) fn steps_to_find(&self, term: &Term) -> usize {
        if term.is_fuzzy() { term.stems().len() * self.vocabulary.len() } else { 0 }
    }

    /// For each word of the term, the postings of every stem that can stand for it.
    pub(crate) fn postings_of(&self, term: &Term) -> Vec<Vec<StemPostings<'_>>> {
        let of_word = |(at, stem): (usize, &Text)| {
            let vocabulary = term.is_fuzzy().then(|| self.vocabulary.iter()).into_iter().flatten();
            let near = vocabulary.filter(|(word, (stem, _))| term.is_near(at, word, stem));
            let stems = near.map(|(_, (stem, _))| stem).chain([stem]);
            stems.sorted().dedup().map(|stem| self.with_stem(stem)).collect()
        };
        term.stems().enumerate().map(of_word).collect()
    }

    /// The postings that count a term's occurrences, if it is one exact word.
    pub(crate) fn counts_of(&self, term: &Term) -> Option<StemPostings<'_>> {
        let only = term.stems().exactly_one().ok().filter(|_| !term.is_fuzzy())?;
        Some(self.with_stem(only))
    }

    fn with_stem(&self, stem: &str) -> StemPostings<'_> {
        self.postings.range((hash(stem), 0)..=(hash(stem), u64::MAX))
    }

    /// Counts the words of an item in or out of the vocabulary, and gives its postings.
    fn count(&mut self, text: &TextPath, item: &Item, sign: i64) -> Vec<(Posting, Counts)> {
        let Some(words) = text.words_in(item.document.view()) else { return Vec::new() };
        self.words = self.words.saturating_add_signed(sign * words.count() as i64);
        postings(item.number, &words, |word, times| {
            let known = self.vocabulary.get(word).cloned();
            let (stem, uses) = known.unwrap_or_else(|| (text.language.stem(word), 0));
            match uses.saturating_add_signed(sign * i64::from(times)) {
                0 => self.vocabulary.remove(word),
                uses => self.vocabulary.insert(word.clone(), (stem.clone(), uses)),
            };
            hash(&stem)
        })
    }
}

impl Buildable for TextIndex {
    type Subject = TextPath;

    fn built(indexes: &Indexes) -> &[(TextPath, Self)] {
        &indexes.texts
    }

    fn built_mut(indexes: &mut Indexes) -> &mut Vec<(TextPath, Self)> {
        &mut indexes.texts
    }

    fn of_items<'a>(text: &TextPath, items: impl Iterator<Item = &'a Item>) -> Self {
        let (mut vocabulary, mut all, mut total) = (HashMap::default(), Vec::new(), 0);
        for item in items {
            let Some(words) = text.words_in(item.document.view()) else { continue };
            total += words.count() as u64;
            all.extend(postings(item.number, &words, |word, times| {
                let new = || (text.language.stem(word), 0);
                let (stem, uses) = vocabulary.entry(word.clone()).or_insert_with(new);
                *uses += u64::from(times);
                hash(stem)
            }));
        }
        let vocabulary = SnapshotMap::of_unsorted(vocabulary.into_iter().collect());
        Self { postings: SnapshotMap::of_unsorted(all), vocabulary, words: total }
    }

    fn is_unchanged(text: &TextPath, old: &Item, new: &Item) -> bool {
        text.path.is_unchanged(old.document.view(), new.document.view())
    }

    fn add(&mut self, text: &TextPath, item: &Item) {
        for (posting, counts) in self.count(text, item, 1) {
            self.postings.insert(posting, counts);
        }
    }

    fn remove(&mut self, text: &TextPath, item: &Item) {
        for (posting, _) in self.count(text, item, -1) {
            self.postings.remove(&posting);
        }
    }
}

/// `hash_of_stem` is asked once for each distinct word, and told how often it occurs.
fn postings(
    number: u64,
    text: &Words,
    mut hash_of_stem: impl FnMut(&Text, u32) -> u64,
) -> Vec<(Posting, Counts)> {
    let mut by_word = HashMap::<_, u32>::with_capacity(text.count());
    text.iter().for_each(|word| *by_word.entry(word).or_default() += 1);
    let mut by_stem = HashMap::with_capacity(by_word.len() + 1);
    by_stem.insert(hash(ANY_TEXT), 1);
    for (word, times) in by_word {
        *by_stem.entry(hash_of_stem(word, times)).or_default() += times;
    }
    let counts = |occurrences| Counts { occurrences, words: text.count() as u32 };
    by_stem.into_iter().map(|(stem, times)| ((stem, number), counts(times))).collect()
}

/// With 64 bits, a term is too unlikely to meet another stem's hash to be worth telling apart.
fn hash(stem: &str) -> u64 {
    FixedState::default().hash_one(stem)
}
