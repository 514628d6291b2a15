//! Full-text search. The binder puts the language first: a call gets `[language, text, ...]`.

use cosmolite_model::Value;

use super::Group::FullText;
use super::{CallContext, Function, Outcome};
use crate::search::Language;
use crate::search::text::{Frequencies, Statistics, Term, Words};

pub(crate) const FULL_TEXT_CONTAINS: &str = "FullTextContains";
pub(crate) const TEXT_SCORE: &str = "_FullTextScore";
pub(crate) const WORD_COUNT: &str = "_FullTextWordCount";

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(
        FullText,
        "FullTextContains(text, term)",
        "Whether the text has the [word or phrase](search.md#full-text), in any case or \
         inflection. A term may be fuzzy.",
        |args, context| contains(args, context, all),
    ),
    Function::new(
        FullText,
        "FullTextContainsAll(text, term, ...)",
        "Whether it has every term.",
        |args, context| contains(args, context, all),
    ),
    Function::new(
        FullText,
        "FullTextContainsAny(text, term, ...)",
        "Whether it has one of the terms.",
        |args, context| contains(args, context, any),
    ),
    Function::new(FullText, "_FullTextWordCount(text)", "Its length, for BM25.", |args, _| {
        Ok(subject(args).map(|(text, ..)| text.count() as i64).into())
    }),
    Function::new(
        FullText,
        "_FullTextScore(text, terms, documents, words, hits)",
        "BM25, by the statistics that a client has gathered.",
        |args, context| {
            context.check_deadline().and_then(|()| score(args).unwrap_or(Ok(Value::Undefined)))
        },
    ),
];

/// The text, its language and the other arguments.
fn subject(args: &[Value]) -> Option<(Words, Language, &[Value])> {
    let [language, text, rest @ ..] = args else { return None };
    let language = Language::tagged(language.as_str()?)?;
    Some((Words::of(text.as_str()?, language), language, rest))
}

/// `None` unless each is a string or a fuzzy term.
fn terms(terms: &[Value], language: Language) -> Option<Vec<Term>> {
    terms.iter().map(|term| Term::read(term, language)).collect()
}

fn all(occurrences: &[usize]) -> bool {
    !occurrences.contains(&0)
}

fn any(occurrences: &[usize]) -> bool {
    occurrences.iter().any(|count| *count > 0)
}

fn contains(args: &[Value], context: &CallContext, suffice: fn(&[usize]) -> bool) -> Outcome {
    context.check_deadline()?;
    let found = subject(args)
        .and_then(|(text, language, rest)| Some(Frequencies::of(&text, &terms(rest, language)?)));
    Ok(found.transpose()?.map(|found| suffice(&found.occurrences)).into())
}

fn score(args: &[Value]) -> Option<Outcome> {
    let (text, language, [listed, documents, words, hits]) = subject(args)? else { return None };
    let statistics = Statistics::read([documents, words, hits])?;
    let found = Frequencies::of(&text, &terms(listed.as_array()?, language)?);
    let score = found.map(|found| Some(statistics.scorer()(&found)).filter(|it| it.is_finite()));
    Some(score.map(Value::from).map_err(Into::into))
}
