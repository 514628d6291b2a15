//! A body is not a program: it is a function, often anonymous, which helper functions may follow.

use cosmolite_engine::Result;
use rquickjs::context::EvalOptions;
use rquickjs::{CaughtError, Ctx, Exception, Function, Value};

use crate::{failure, sandbox};

const ANONYMOUS: &str = "__docDbMain";

/// Compiles a body, and runs none of it.
pub(crate) fn check(source: &str) -> Result<()> {
    sandbox::context(&sandbox::runtime(|| false)?)?.with(|ctx| {
        // A program is compiled whole before it starts, so this `throw` is all that ever runs.
        let outcome = evaluate(&ctx, format!("throw true; {}", program(source)));
        match CaughtError::catch(&ctx, outcome) {
            Err(CaughtError::Value(thrown)) if thrown.is_bool() => Ok(()),
            outcome => outcome.map(drop).map_err(failure::of_compiling),
        }
    })
}

/// The function that a body starts with.
pub(crate) fn compile<'js>(ctx: &Ctx<'js>, source: &str) -> Result<Function<'js>> {
    let function = evaluate(ctx, program(source)).and_then(|value| {
        value
            .into_function()
            .ok_or_else(|| Exception::throw_type(ctx, "the body is not a function"))
    });
    CaughtError::catch(ctx, function).map_err(failure::of_compiling)
}

fn evaluate<'js>(ctx: &Ctx<'js>, program: String) -> rquickjs::Result<Value<'js>> {
    let mut options = EvalOptions::default();
    // Scripts for the service commonly assign to variables that they never declare.
    options.strict = false;
    options.filename = Some(failure::FILE_NAME.to_owned());
    ctx.eval_with_options(program, options)
}

/// A program whose value is the body's first function. Every line keeps its number.
fn program(source: &str) -> String {
    let (statements, main) = match after_function_keyword(source) {
        Some(rest) if rest.starts_with('(') => {
            let head = &source[..source.len() - rest.len()];
            (format!("{head} {ANONYMOUS}{rest}"), ANONYMOUS)
        }
        Some(rest) => (source.to_owned(), first_word(rest)),
        None => (format!("var {ANONYMOUS} = {source}"), ANONYMOUS),
    };
    format!("(function () {{ {statements}\n; return {main}; }})()")
}

fn after_function_keyword(source: &str) -> Option<&str> {
    let start = skip_blanks(source);
    after_word(after_word(start, "async").unwrap_or(start), "function")
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    (first_word(text) == word).then(|| skip_blanks(&text[word.len()..]))
}

fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').next().unwrap_or_default()
}

/// Skips white space, byte-order marks and comments.
fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let comment = match text.get(..2) {
            Some("//") => text.split_once(['\n', '\r']),
            Some("/*") => text[2..].split_once("*/"),
            _ => None,
        };
        match comment {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}
