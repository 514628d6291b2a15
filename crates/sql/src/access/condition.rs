//! Reads one condition of a filter for what an index could do with it.

use cosmolite_model::{Object, Value};

use crate::Schema;
use crate::index::{KeySet, Predicate, Search};
use crate::origin::Origin;
use crate::path::{ItemPath, Step};
use crate::program::{Builtin, Expr, Pattern, Select};
use crate::syntax::{BinaryOp, Comparison, Connective, SubqueryKind, UnaryOp};

/// Functions that the service answers from the index on their first argument, by scanning its keys.
const KEY_SCANS: &[&str] = &["CONTAINS", "ENDSWITH", "RegexMatch", "STARTSWITH", "StringEquals"];

pub(super) struct Finding {
    pub predicate: Predicate,
    /// This holds as well as the predicate.
    pub search: Option<Search>,
    /// The predicate holds for no document that fails the condition.
    pub exact: bool,
    /// The service would answer the condition from its indexes.
    pub served: bool,
    /// Each comparison and each `IN` value is one.
    pub lookups: usize,
    /// The paths looked up, each with whether the policy indexes it.
    pub paths: Vec<(ItemPath, bool)>,
}

impl Finding {
    fn of(predicate: Predicate, known: bool) -> Self {
        Self { predicate, search: None, exact: known, served: known, lookups: 0, paths: Vec::new() }
    }

    fn unknown() -> Self {
        Self::of(Predicate::EVERYTHING, false)
    }

    pub(super) fn joined(connective: Connective, parts: impl Iterator<Item = Self>) -> Self {
        let mut whole = Self::of(Predicate::EVERYTHING, true);
        let (mut predicates, mut searches) = (Vec::new(), Vec::new());
        for part in parts {
            searches.extend(part.search.map(|search| (predicates.len(), search)));
            predicates.push(part.predicate);
            whole.exact &= part.exact;
            whole.served &= part.served;
            whole.lookups += part.lookups;
            whole.paths.extend(part.paths);
        }
        whole.search = joined_searches(connective, &predicates, searches);
        whole.predicate = match connective {
            Connective::And => Predicate::all(predicates),
            Connective::Or => Predicate::any(predicates),
        };
        whole
    }
}

/// Each search comes with the place of its part among the predicates.
fn joined_searches(
    connective: Connective,
    predicates: &[Predicate],
    searches: Vec<(usize, Search)>,
) -> Option<Search> {
    match connective {
        _ if searches.is_empty() => None,
        Connective::And => Some(Search::All(searches.into_iter().map(|(_, it)| it).collect())),
        Connective::Or => {
            let mut branches = Vec::from_iter(predicates.iter().cloned().map(Search::Keys));
            for (at, search) in searches {
                branches[at] = Search::All(vec![Search::Keys(predicates[at].clone()), search]);
            }
            Some(Search::Any(branches))
        }
    }
}

/// A test of one value, by the keys for which it is true and those for which it is not undefined.
struct Test {
    holds: KeySet,
    /// `None` if `holds` may have more keys than those that pass.
    decided: Option<KeySet>,
    lookups: usize,
}

impl Test {
    fn exact(holds: KeySet, decided: KeySet) -> Self {
        Self { holds, decided: Some(decided), lookups: 1 }
    }

    fn within(holds: KeySet) -> Self {
        Self { holds, decided: None, lookups: 1 }
    }

    fn one_of(values: &[Value]) -> Self {
        let holds = KeySet::points(values.iter().cloned());
        let decided = values.iter().all(is_plain).then(KeySet::defined);
        Self { holds, decided, lookups: values.len() }
    }

    fn compared(comparison: Comparison, value: &Value) -> Self {
        match comparison {
            Comparison::Equal => Self::one_of(std::slice::from_ref(value)),
            _ if !is_plain(value) => Self::within(KeySet::defined()),
            Comparison::NotEqual => {
                Self::exact(KeySet::compared(comparison, value), KeySet::defined())
            }
            _ => Self::exact(KeySet::compared(comparison, value), KeySet::of_type(value.clone())),
        }
    }

    fn of_type(function: Builtin) -> Option<Self> {
        let holds = match function.0.name {
            "IS_DEFINED" => KeySet::defined(),
            "IS_NULL" => KeySet::of_type(Value::Null),
            "IS_BOOL" => booleans(),
            "IS_NUMBER" => KeySet::of_type(0),
            "IS_STRING" => KeySet::of_type(""),
            "IS_ARRAY" => KeySet::of_type(Vec::new()),
            "IS_OBJECT" => KeySet::of_type(Object::default()),
            _ => return None,
        };
        Some(Self::exact(holds, KeySet::all()))
    }
}

fn booleans() -> KeySet {
    KeySet::points([false.into(), true.into()])
}

/// Whether a value is its own key, and compares as keys do.
fn is_plain(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.is_finite(),
        other => matches!(other, Value::Null | Value::Bool(_) | Value::String(_)),
    }
}

pub(super) struct Reader<'a> {
    pub origins: &'a [Origin],
    pub schema: &'a dyn Schema,
}

impl Reader<'_> {
    /// Finds the documents for which `condition` is `wanted`. Undefined is neither true nor false,
    /// so `NOT` cannot take a complement: it asks for the other outcome.
    pub(super) fn read(&self, condition: &Expr, wanted: bool) -> Finding {
        match condition {
            Expr::Constant(value) if value.as_bool() == Some(wanted) => {
                Finding::of(Predicate::EVERYTHING, true)
            }
            Expr::Constant(_) => Finding::of(Predicate::NOTHING, true),
            Expr::Unary(UnaryOp::Not, operand) => self.read(operand, !wanted),
            Expr::Chain(connective, terms) => {
                let needs_all = (*connective == Connective::And) == wanted;
                let connective = if needs_all { Connective::And } else { Connective::Or };
                Finding::joined(connective, terms.iter().map(|term| self.read(term, wanted)))
            }
            Expr::Subquery(SubqueryKind::Exists, select) if wanted => self.exists(select),
            _ => {
                let search = || wanted.then(|| self.search(condition)).flatten();
                self.leaf(condition, wanted).or_else(search).unwrap_or_else(Finding::unknown)
            }
        }
    }

    fn exists(&self, select: &Select) -> Finding {
        // An aggregate has a row even when nothing matches.
        if select.grouping.is_some() || select.conditions.is_empty() {
            return Finding::unknown();
        }
        let parts = select.conditions.iter().map(|condition| self.read(condition, true));
        Finding { exact: false, ..Finding::joined(Connective::And, parts) }
    }

    fn leaf(&self, condition: &Expr, wanted: bool) -> Option<Finding> {
        let (operand, test) = match condition {
            Expr::Binary(BinaryOp::Compare(comparison), pair) => {
                comparison_test(*comparison, pair)?
            }
            Expr::InSet(operand, values) => (&**operand, Test::one_of(values)),
            Expr::Between(parts) => between_test(parts)?,
            Expr::Like(operand, Pattern::Fixed(pattern)) => match pattern.prefix() {
                (text, true) => {
                    (&**operand, Test::exact(KeySet::points([text.into()]), KeySet::of_type("")))
                }
                (prefix, false) => (&**operand, Test::within(KeySet::prefixed(&prefix))),
            },
            Expr::Call(function, arguments) if function.is("ARRAY_CONTAINS") => {
                return self.array_contains(arguments).filter(|_| wanted);
            }
            Expr::Call(function, arguments) => call_test(*function, arguments)?,
            bare => (bare, Test::exact(KeySet::points([true.into()]), booleans())),
        };
        self.finding(Origin::of(operand, self.origins), test, wanted)
    }

    fn array_contains(&self, arguments: &[Expr]) -> Option<Finding> {
        let (origin, test) = match arguments {
            [Expr::Constant(Value::Array(listed)), operand] => {
                let mut test = Test::one_of(listed);
                test.lookups = test.lookups.max(1);
                (Origin::of(operand, self.origins), test)
            }
            [array, Expr::Constant(value), rest @ ..] => {
                let elements = Origin::of(array, self.origins).then(&Step::Each);
                let member = value.as_object().and_then(|members| members.first());
                match (member, rest) {
                    (None, []) => (elements, Test::one_of(std::slice::from_ref(value))),
                    (None, _) => (elements, Test::within(KeySet::points([value.clone()]))),
                    // A whole match and a partial one both need the first member.
                    (Some((name, first)), _) => (
                        elements.then(&Step::Member(name.clone())),
                        Test::within(KeySet::points([first.clone()])),
                    ),
                }
            }
            _ => return None,
        };
        self.finding(origin, test, true)
    }

    fn finding(&self, origin: Origin, test: Test, wanted: bool) -> Option<Finding> {
        let (path, computed) = match origin {
            Origin::Stored(path) if !path.0.is_empty() => (path, false),
            Origin::Computed(path) => (path, true),
            _ => return None,
        };
        let keys = match &test.decided {
            _ if computed => None,
            _ if wanted => Some(test.holds),
            decided => decided.as_ref().map(|decided| decided.without(&test.holds)),
        };
        let served = self.schema.is_indexed(&path, computed);
        Some(Finding {
            exact: keys.is_some() && test.decided.is_some(),
            predicate: keys
                .map_or(Predicate::EVERYTHING, |keys| Predicate::lookup(path.clone(), keys)),
            search: None,
            served,
            lookups: test.lookups,
            paths: vec![(path, served)],
        })
    }
}

fn comparison_test(comparison: Comparison, pair: &[Expr; 2]) -> Option<(&Expr, Test)> {
    let (operand, comparison, value) = match pair {
        [operand, Expr::Constant(value)] => (operand, comparison, value),
        [Expr::Constant(value), operand] => (operand, mirrored(comparison), value),
        _ => return None,
    };
    match (operand, comparison, value.as_f64()) {
        _ if !value.is_defined() => {
            Some((operand, Test::exact(KeySet::default(), KeySet::default())))
        }
        // Past 2^53 several integers have one absolute value as a double.
        (Expr::Call(function, arguments), Comparison::Equal, Some(size))
            if function.is("ABS") && size < 9e15 =>
        {
            Some((&arguments[0], Test::within(KeySet::points([size.into(), (-size).into()]))))
        }
        _ => Some((operand, Test::compared(comparison, value))),
    }
}

pub(super) fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::LessOrEqual => Comparison::GreaterOrEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterOrEqual => Comparison::LessOrEqual,
        Comparison::Equal | Comparison::NotEqual => comparison,
    }
}

fn between_test([operand, low, high]: &[Expr; 3]) -> Option<(&Expr, Test)> {
    let above = Test::compared(Comparison::GreaterOrEqual, low.as_constant()?);
    let below = Test::compared(Comparison::LessOrEqual, high.as_constant()?);
    let decided = above.decided.filter(|decided| Some(decided) == below.decided.as_ref());
    Some((operand, Test { holds: above.holds.intersection(&below.holds), decided, lookups: 2 }))
}

fn call_test(function: Builtin, arguments: &[Expr]) -> Option<(&Expr, Test)> {
    let (operand, rest) = arguments.split_first()?;
    let constants: Vec<_> = rest.iter().map(Expr::as_constant).collect::<Option<_>>()?;
    let strings = || KeySet::of_type("");
    let with_case = match constants[..] {
        [Value::String(text)] | [Value::String(text), Value::Bool(false)] => Some(text.as_str()),
        _ => None,
    };
    let test = match with_case {
        Some(prefix) if function.is("STARTSWITH") => {
            Test::exact(KeySet::prefixed(prefix), strings())
        }
        Some(text) if function.is("StringEquals") => {
            Test::exact(KeySet::points([text.into()]), strings())
        }
        _ if KEY_SCANS.iter().any(|name| function.is(name)) => Test::within(KeySet::all()),
        _ => Test::of_type(function)?,
    };
    Some((operand, test))
}
