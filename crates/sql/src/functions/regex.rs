//! A compiled regular expression. One search cannot be interrupted, so its worst case is bounded.
//!
//! Most patterns run in linear time. Look-around and backreferences need a backtracking engine.

use std::ops::Range;

use fancy_regex::Expr;

use super::FunctionError;

type Result<T> = std::result::Result<T, FunctionError>;

const SOURCE_BYTES_MAX: usize = 8 * 1024;
/// Every state of a search has room for every group.
const GROUPS_MAX: usize = 100;
/// A pattern's width times the bytes of the text.
const STEPS_MAX: usize = 200_000_000;
/// A pattern is compiled for texts of up to one of these lengths. Backtracking takes none longer.
const SIZE_CLASSES: [usize; 3] = [2 * 1024, 8 * 1024, 32 * 1024];
const BACKTRACKS_MAX: u64 = 1_000_000;
/// Most patterns compile to less than this, and their search caches are held to a part of it.
const SMALL_BYTES: usize = 1 << 20;
/// What the `regex` crate allows a pattern and its search caches.
const LARGE_BYTES: usize = 14 << 20;
/// The backtracking engine compiles each plain stretch apart, and has no limit on their sum.
const BACKTRACKING_BYTES_MAX: usize = 24 << 20;
/// After each step back, every part of the pattern may read the text again.
const REREAD_BYTES_MAX: u64 = 1 << 33;

#[derive(Debug)]
pub(super) struct Pattern {
    engine: Engine,
    /// How many parts it has, with each counted repetition written out.
    width: usize,
    size_bytes: usize,
}

#[derive(Debug)]
enum Engine {
    Linear(regex::Regex),
    Backtracking(fancy_regex::Regex),
}

/// Where a group lies in each match, if it took part.
type Spans<'a> = Box<dyn Iterator<Item = Result<Option<Range<usize>>>> + 'a>;

pub(super) fn size_class(text: &str) -> usize {
    let [.., largest] = SIZE_CLASSES;
    SIZE_CLASSES.into_iter().find(|&class| text.len() <= class).unwrap_or(largest)
}

impl Pattern {
    pub(super) fn check_length(source: &str) -> Result<()> {
        if source.len() > SOURCE_BYTES_MAX {
            return Err(too_costly(format_args!("it has more than {SOURCE_BYTES_MAX} bytes")));
        }
        Ok(())
    }

    /// About the most memory that it takes.
    pub(super) fn size_bytes(&self) -> usize {
        self.size_bytes
    }

    /// `None` if the pattern or a flag is invalid.
    pub(super) fn compile(source: &str, flags: &str, size_class: usize) -> Result<Option<Self>> {
        if !flags.chars().all(|flag| "imsx".contains(flag)) {
            return Ok(None);
        }
        let flags = "imsx".chars().filter(|&flag| flags.contains(flag));
        let source = flags.map(|flag| format!("(?{flag})")).collect::<String>() + source;
        let Ok(tree) = Expr::parse_tree(&source) else { return Ok(None) };
        if groups(&tree.expr) > GROUPS_MAX {
            return Err(too_costly(format_args!("it has more than {GROUPS_MAX} groups")));
        }
        let width = width(&tree.expr);
        let mut small = regex::RegexBuilder::new(&source);
        if let Ok(regex) = small.size_limit(SMALL_BYTES / 2).dfa_size_limit(SMALL_BYTES / 4).build()
        {
            return Ok(Some(Self {
                engine: Engine::Linear(regex),
                width,
                size_bytes: SMALL_BYTES,
            }));
        }
        let (engine, size_bytes) = match regex::Regex::new(&source) {
            Ok(regex) => (Some(Engine::Linear(regex)), LARGE_BYTES),
            Err(regex::Error::CompiledTooBig(_)) => return Err(too_costly("it repeats too much")),
            Err(_) => {
                let size_bytes = backtracking_bytes(&tree.expr);
                if size_bytes > BACKTRACKING_BYTES_MAX {
                    return Err(too_costly("it repeats too much"));
                }
                (backtracking(&source, width.saturating_mul(size_class)), size_bytes)
            }
        };
        Ok(engine.map(|engine| Self { engine, width, size_bytes }))
    }

    pub(super) fn is_match(&self, text: &str) -> Result<bool> {
        match self.engine_for(text)? {
            Engine::Linear(regex) => Ok(regex.is_match(text)),
            Engine::Backtracking(regex) => regex.is_match(text).map_err(too_costly),
        }
    }

    pub(super) fn find<'a>(&'a self, text: &'a str, group: usize) -> Result<Spans<'a>> {
        Ok(match self.engine_for(text)? {
            Engine::Linear(regex) => Box::new(
                regex.captures_iter(text).map(move |all| Ok(all.get(group).map(|it| it.range()))),
            ),
            Engine::Backtracking(regex) => Box::new(
                regex
                    .captures_iter(text)
                    .map(move |all| Ok(all.map_err(too_costly)?.get(group).map(|it| it.range()))),
            ),
        })
    }

    fn engine_for(&self, text: &str) -> Result<&Engine> {
        if self.width.saturating_mul(text.len() + 1) > STEPS_MAX {
            return Err(too_costly("it repeats too much for a text of this length"));
        }
        let bytes_max = size_class(text);
        if matches!(self.engine, Engine::Backtracking(_)) && text.len() > bytes_max {
            return Err(too_costly(format_args!(
                "look-around and backreferences search at most {bytes_max} bytes"
            )));
        }
        Ok(&self.engine)
    }
}

fn backtracking(source: &str, bytes_per_backtrack: usize) -> Option<Engine> {
    let limit = BACKTRACKS_MAX.min(REREAD_BYTES_MAX / bytes_per_backtrack as u64);
    let mut builder = fancy_regex::RegexBuilder::new(source);
    builder.backtrack_limit(limit as usize).delegate_dfa_size_limit(SMALL_BYTES / 4);
    builder.build().ok().map(Engine::Backtracking)
}

/// At least 1.
fn width(expr: &Expr) -> usize {
    written_out(expr, |_| 1)
}

/// An estimate. A class of Unicode letters compiles to a hundred times as much as any other part.
fn backtracking_bytes(expr: &Expr) -> usize {
    written_out(expr, |part| match part {
        Expr::Delegate { inner, .. }
            if [r"\w", r"\W", r"\p", r"\P"].iter().any(|class| inner.contains(class)) =>
        {
            64 << 10
        }
        _ => 512,
    })
}

/// The sum over the pattern's parts, with each counted repetition written out.
fn written_out(expr: &Expr, weight: fn(&Expr) -> usize) -> usize {
    let parts = expr.children_iter().map(|part| written_out(part, weight));
    let once = parts.fold(weight(expr), usize::saturating_add);
    match *expr {
        Expr::Repeat { lo, hi, .. } => {
            once.saturating_mul(if hi == usize::MAX { lo } else { hi }.max(1))
        }
        _ => once,
    }
}

fn groups(expr: &Expr) -> usize {
    usize::from(matches!(expr, Expr::Group(_))) + expr.children_iter().map(groups).sum::<usize>()
}

fn too_costly(reason: impl ToString) -> FunctionError {
    FunctionError::PatternTooCostly { reason: reason.to_string() }
}
