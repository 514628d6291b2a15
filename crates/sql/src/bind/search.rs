//! Binds the search functions, whose meaning depends on the container's policies.

use cosmolite_model::Value;

use super::{Binder, Origin};
use crate::functions::{Function, Group, VECTOR_SCORE};
use crate::path::ItemPath;
use crate::program::{Builtin, Distance, Expr, INPUT};
use crate::search::text::{EDITS_MAX, Term};
use crate::search::{Language, Metric, VECTOR_DATA_TYPES, Vector};
use crate::syntax;

const SEARCH_LIST_MULTIPLIERS: std::ops::RangeInclusive<f64> = 1.0..=100.0;

impl Binder<'_> {
    /// Puts the setting that a search function depends on before its arguments.
    pub(super) fn with_policy(
        &mut self,
        function: &'static Function,
        mut arguments: Vec<Expr>,
        written: &[syntax::Expr],
    ) -> Expr {
        self.has_slow_calls |= function.group.is_slow();
        let setting: Value = match function.group {
            Group::Vector => return self.vector_call(function, arguments, written).0,
            Group::FullText => {
                self.check_fuzzy_terms(&arguments[1..], &written[1..]);
                self.language(&arguments[0]).tag().into()
            }
            Group::Spatial => self.schema.search_policy().planar.into(),
            _ => return Expr::Call(Builtin(function), arguments),
        };
        arguments.insert(0, Expr::Constant(setting));
        Expr::Call(Builtin(function), arguments)
    }

    fn check_fuzzy_terms(&mut self, terms: &[Expr], written: &[syntax::Expr]) {
        for (term, written) in terms.iter().zip(written) {
            if matches!(term, Expr::Constant(it @ Value::Object(_)) if Term::parts(it).is_none()) {
                let message = format!(
                    "A fuzzy term must have a string as its 'term', and a whole number from 0 to \
                     {EDITS_MAX} as its 'distance'."
                );
                self.fault(written.span, 2241, message);
            }
        }
    }

    pub(super) fn language(&self, text: &Expr) -> Language {
        let policy = self.schema.search_policy();
        self.setting(&policy.languages, text).unwrap_or(policy.default_language)
    }

    /// What a policy says of the path that a value comes from.
    fn setting<T: Copy>(&self, by_path: &[(ItemPath, T)], value: &Expr) -> Option<T> {
        let Origin::Stored(origin) = self.origin(value) else { return None };
        by_path.iter().find(|(path, _)| *path == origin).map(|(_, setting)| *setting)
    }

    /// Also gives the metric: that of the options, or else of the policy.
    pub(super) fn vector_call(
        &mut self,
        function: &'static Function,
        mut arguments: Vec<Expr>,
        written: &[syntax::Expr],
    ) -> (Expr, Metric) {
        // The options come last.
        let span = written[written.len() - 1].span;
        let chosen = vector_options(&arguments[2..]).unwrap_or_else(|(code, message)| {
            self.fault(span, code, message);
            None
        });
        arguments.truncate(2);
        let metrics = &self.schema.search_policy().metrics;
        let declared = arguments.iter().find_map(|vector| self.setting(metrics, vector));
        let metric = chosen.or(declared).unwrap_or_default();
        if let Some((path, target)) = path_and_target(&arguments)
            && self.reserve(target.size_bytes(), span)
        {
            self.vector_paths.insert(path.clone());
            let as_score = Builtin(function).is(VECTOR_SCORE);
            return (Expr::Distance(Box::new(Distance { path, target, metric, as_score })), metric);
        }
        arguments.insert(0, Expr::Constant(metric.name().into()));
        (Expr::Call(Builtin(function), arguments), metric)
    }
}

/// The usual case, in which a vector of the document is held against a constant one.
fn path_and_target(vectors: &[Expr]) -> Option<(ItemPath, Vector)> {
    match vectors {
        [Expr::Path(INPUT, steps), Expr::Constant(target)]
        | [Expr::Constant(target), Expr::Path(INPUT, steps)] => {
            Some((ItemPath(steps.clone()), Vector::from_value(target)?))
        }
        _ => None,
    }
}

/// Checks the last two arguments of `VectorDistance`, and gives the metric if they name one. The
/// rest of them tune an approximate search, and ours is exact.
fn vector_options(arguments: &[Expr]) -> Result<Option<Metric>, (u16, String)> {
    let options = match arguments {
        [] | [Expr::Constant(Value::Bool(_))] => return Ok(None),
        [Expr::Constant(Value::Bool(_)), Expr::Constant(options @ Value::Object(_))] => options,
        _ => {
            let message = "The third argument of VectorDistance must be a boolean literal, and \
                           the fourth an object literal.";
            return Err((2211, message.into()));
        }
    };
    let in_range = |it: &Value| it.as_f64().is_some_and(|n| SEARCH_LIST_MULTIPLIERS.contains(&n));
    if let Some(multiplier) = options.get("searchListSizeMultiplier").filter(|it| !in_range(it)) {
        let message = format!(
            "The 'searchListSizeMultiplier' value {multiplier} specified in the VectorDistance \
             function is outside the supported range. The value must be between 1 and 100."
        );
        return Err((2213, message));
    }
    let is_data_type = |name: &Value| {
        let name = name.as_str().unwrap_or_default();
        VECTOR_DATA_TYPES.iter().any(|known| known.eq_ignore_ascii_case(name))
    };
    if !options.get("dataType").is_none_or(is_data_type) {
        return Err((2212, "The dataType value must be float32, float16, int8 or uint8.".into()));
    }
    let unknown =
        || (2212, "The distanceFunction value must be cosine, dotproduct or euclidean.".into());
    let metric = |name: &Value| name.as_str().and_then(Metric::named).ok_or_else(unknown);
    options.get("distanceFunction").map(metric).transpose()
}
