//! Runs the files in `scripts/`. `UPDATE_GOLDENFILES=1` records their output anew.
//!
//! | Command | Effect |
//! |---|---|
//! | `> item {...}` | Adds a document |
//! | `> parameter @name JSON` | Sets a parameter |
//! | `> key /path ...` | Sets the partition key, which is `/pk` at first |
//! | `> plan SELECT ...` | Prints what is not the default in the plan for a client with the `FEATURES` below |
//! | `> SELECT ...` | Prints the rows, having checked that pages of one row give the same |
//! | `> request {...}` | Does the same for the JSON body of a request, whose parameters replace the others |
//!
//! Anywhere in a command, `<3 times:ab>` stands for `ababab`.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::sync::LazyLock;

use cosmolite_model::{Document, KeySchema, json};
use cosmolite_sql::{Features, Query, QueryError, QuerySpec, Schemaless, functions};
use goldenscript::{Command, Context};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::fixture::{Items, drain, key};

const FEATURES: &str = "Aggregate, CountIf, DCount, Distinct, GroupBy, ListAndSetAggregate, \
    MultipleAggregates, MultipleOrderBy, NonValueAggregate, OffsetAndLimit, OrderBy, Top";

static REPETITION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<(\d+) times:(.*?)>").unwrap());

#[test]
fn scripts_give_their_recorded_output_and_cover_every_function_and_error_code() {
    let mut covered = Coverage::default();
    for file in fs::read_dir("tests/sql/scripts").unwrap() {
        let (items, spec) = (Items::new(), QuerySpec::default());
        let mut script = Script { items, spec, key: key(&["/pk"]), covered: &mut covered };
        goldenscript::run(&mut script, file.unwrap().path()).unwrap();
    }
    let names = functions::all().flat_map(|function| function.names());
    let uncalled =
        Vec::from_iter(names.filter(|name| !covered.calls.contains(&name.to_uppercase())));
    assert!(uncalled.is_empty(), "no script has a query that gets a row from {uncalled:?}");
    let codes = error_codes();
    let unseen = Vec::from_iter(codes.difference(&covered.codes));
    assert!(unseen.is_empty(), "no script has a query that fails with {unseen:?}");
    assert_eq!(codes, covered.codes, "`error_codes` misses some codes in the source");
}

/// Each code is written where its fault is found, so this reads them from the parser and the binder.
fn error_codes() -> BTreeSet<u16> {
    let code = Regex::new(r"[( ]([123]\d{3}),").unwrap();
    let mut codes = BTreeSet::new();
    for file in ["src/syntax", "src/bind"].into_iter().flat_map(|it| fs::read_dir(it).unwrap()) {
        let source = fs::read_to_string(file.unwrap().path()).unwrap();
        codes.extend(code.captures_iter(&source).map(|found| found[1].parse::<u16>().unwrap()));
    }
    codes
}

#[derive(Default)]
struct Coverage {
    /// The names, in upper case, that stand before a parenthesis in a query that gave a row.
    calls: BTreeSet<String>,
    codes: BTreeSet<u16>,
}

struct Script<'a> {
    items: Items,
    spec: QuerySpec,
    key: KeySchema,
    covered: &'a mut Coverage,
}

struct Line(String);

impl TryFrom<&Command> for Line {
    type Error = Box<dyn Error>;

    fn try_from(command: &Command) -> Result<Self, Self::Error> {
        Ok(Self(command.name.clone()))
    }
}

impl goldenscript::Runner for Script<'_> {
    type Command = Line;

    fn run(&mut self, Line(line): &Line, _: &Context) -> Result<String, Box<dyn Error>> {
        let repeat = |found: &Captures| found[2].repeat(found[1].parse().unwrap());
        let line = REPETITION.replace_all(line, repeat);
        let outcome = match line.split_once(' ') {
            Some(("item", text)) => {
                self.items.push((self.items.len() as u64 + 1, Document::parse(text.as_bytes())?));
                Ok(String::new())
            }
            Some(("parameter", rest)) => {
                let (name, value) = rest.split_once(' ').ok_or("a parameter needs a value")?;
                self.spec.parameters.insert(name.into(), json::parse(value.as_bytes())?);
                Ok(String::new())
            }
            Some(("key", paths)) => {
                self.key = key(&Vec::from_iter(paths.split(' ')));
                Ok(String::new())
            }
            Some(("plan", text)) => self.plan(text),
            Some(("request", body)) => self.request(body),
            _ => self.rows(&line),
        };
        if let Err(QueryError::Compile(faults)) = &outcome {
            self.covered.codes.extend(faults.iter().map(|fault| fault.code));
        }
        Ok(outcome.unwrap_or_else(describe))
    }
}

impl Script<'_> {
    fn compile(&mut self, text: &str) -> Result<Query, QueryError> {
        self.spec.text = text.to_owned();
        Query::compile(&self.spec, &Schemaless)
    }

    fn rows(&mut self, text: &str) -> Result<String, QueryError> {
        let query = self.compile(text)?;
        let rows = drain(&query, &self.items, 100, None)?;
        assert_eq!(drain(&query, &self.items, 1, None)?, rows, "{text}");
        if !rows.is_empty() {
            let heads = text.split_inclusive('(').filter_map(|part| part.strip_suffix('('));
            let is_outside_a_name = |it: char| !it.is_alphanumeric() && it != '_';
            let names = heads.filter_map(|head| head.rsplit(is_outside_a_name).next());
            self.covered.calls.extend(names.map(str::to_uppercase));
        }
        Ok(Value::from(rows).to_string())
    }

    fn request(&mut self, body: &str) -> Result<String, QueryError> {
        self.spec = QuerySpec::parse(body.as_bytes())?;
        self.rows(&self.spec.text.clone())
    }

    fn plan(&mut self, text: &str) -> Result<String, QueryError> {
        let plan = self.compile(text)?.plan(&self.key, Features::Listed(FEATURES))?;
        let plan: Value = serde_json::from_str(&plan.to_json()).unwrap();
        let defaults = [json!(null), json!(false), json!(""), json!("None"), json!([]), json!({})];
        let info = plan["queryInfo"].as_object().unwrap().iter();
        let fields = info.filter(|(_, value)| !defaults.contains(value)).map(|(name, value)| {
            let text = value.as_str().map(|text| text.replace('\n', " "));
            format!("{name}: {}\n", text.unwrap_or_else(|| value.to_string()))
        });
        let ranges = plan["queryRanges"].as_array().unwrap().iter().map(|range| {
            match range["isMaxInclusive"] == true {
                true => format!("point {}\n", range["min"]),
                false => format!("range {}..{}\n", range["min"], range["max"]),
            }
        });
        Ok(fields.chain(ranges).collect())
    }
}

fn describe(error: QueryError) -> String {
    let QueryError::Compile(faults) = error else { return error.to_string() };
    let lines = faults.iter().map(|fault| match fault.span {
        Some(span) => {
            format!("SC{} at {}..{}: {}\n", fault.code, span.start, span.end, fault.message)
        }
        None => format!("{}: {}\n", fault.code, fault.message),
    });
    lines.collect()
}
