//! `query`, and its `--explain`.

use std::path::Path;

use anyhow::{Context, Error, Result, anyhow};
use clap::builder::BoolishValueParser;
use cosmolite_engine::Explanation;
use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::service::{Call, Service, no_container};
use crate::cli::client::{Client, route};
use crate::cli::operands::{ContainerName, Operands};
use crate::cli::output::{Format, Rows, counted, remark};
use crate::cli::table;
use crate::cli::text_file::{self, STANDARD_STREAM};

#[derive(clap::Args)]
#[command(override_usage = "cosmolite query [OPTIONS] <DB/CONTAINER> <SQL>")]
pub(crate) struct Args {
    /// The container, and then the query. '-' reads the query from standard input
    #[arg(value_name = "ARGUMENT", required = true)]
    words: Vec<String>,
    /// A parameter, such as @age=18 or @name='"Ann"'. May be repeated
    #[arg(long, env = "COSMOLITE_PARAM", value_name = "@NAME=JSON", value_parser = parse_parameter)]
    param: Vec<Value>,
    /// In place of the rows, show what the query costs and which indexes would help
    #[arg(long, env = "COSMOLITE_EXPLAIN", value_parser = BoolishValueParser::new())]
    explain: bool,
    /// The most rows in one page. Each page has a charge of its own
    #[arg(long, env = "COSMOLITE_PAGE_SIZE", value_name = "ROWS", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(i32).range(1..))]
    page_size: i32,
    #[command(flatten)]
    format: Format,
}

fn parse_parameter(text: &str) -> Result<Value, String> {
    let (name, value) = text.split_once('=').ok_or("expected @NAME=JSON, such as @age=18")?;
    let name = format!("@{}", name.trim().trim_start_matches('@'));
    let value: Value = value.parse().map_err(|_| {
        format!("the value is not JSON; a string needs quotes, as in {name}='{}'", json!(value))
    })?;
    Ok(json!({ "name": name, "value": value }))
}

pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    let mut operands = Operands::new(args.words);
    let (name, mut sql) = (operands.container()?, operands.required("the query")?);
    operands.finish()?;
    if sql == STANDARD_STREAM {
        sql = text_file::read(Path::new(&sql)).context("cannot read the query")?;
    }
    let mut spec = json!({ "query": sql, "parameters": args.param });
    let clarify = |error| point_at_faults(Client::when_absent(error, || no_container(&name)), &sql);

    if args.explain {
        spec["pageSize"] = args.page_size.into();
        let route = route(&["explain", &name.database, &name.container]);
        let found = client.control(Method::POST, &route, Some(spec)).await.map_err(clarify)?;
        return match args.format.json {
            true => Ok(serde_json::to_string(&found)? + "\n"),
            false => Ok(describe(&found, &name)),
        };
    }
    let call = Call::query(&name, &spec).header("x-ms-max-item-count", args.page_size);
    let mut service = Service::new(client);
    let rows = service.print_rows(&call, Rows::new(args.format)?).await.map_err(clarify)?;
    remark(format_args!("{}, {} RU", counted(rows, "row"), service.charge));
    Ok(String::new())
}

fn describe(found: &Explanation, name: &ContainerName) -> String {
    let list = |indexes: &[String]| match indexes {
        [] => "none".to_owned(),
        _ => indexes.join("; "),
    };
    let mut facts = match found.charge {
        Some(charge) => vec![
            ("Charge", format!("{charge} RU over {}", counted(found.pages, "page"))),
            ("Items loaded", found.items_loaded.to_string()),
            ("Items returned", found.items_returned.to_string()),
            ("Scan", if found.scanned { "yes" } else { "no" }.to_owned()),
            ("Indexes used", list(&found.indexes_used)),
        ],
        None => vec![("Refused", found.refusal.clone().unwrap_or_default())],
    };
    facts.push(("Potential indexes", list(&found.potential_indexes)));
    facts.extend(found.advice.iter().map(|advice| ("Advice", advice.clone())));
    let facts: Vec<_> = facts.into_iter().map(|(label, fact)| [label.to_owned(), fact]).collect();
    let suggestion = match (&found.suggested_policy, found.suggested_charge) {
        (Some(policy), Some(charge)) => format!(
            "Under this indexing policy it costs {charge} RU and loads {}. \
             'cosmolite index {name} FILE' applies it.\n\n{policy:#}",
            counted(found.suggested_items_loaded.unwrap_or_default(), "item"),
        ),
        _ => "No other indexing policy would change this charge.".to_owned(),
    };
    format!("{}\n{}\n", table::render(&facts, 2), table::plain_lines(&suggestion))
}

#[derive(Deserialize)]
struct Faults {
    errors: Vec<Fault>,
}

#[derive(Deserialize)]
struct Fault {
    message: String,
    location: Option<Location>,
}

/// These are offsets in UTF-16 units.
#[derive(Deserialize)]
struct Location {
    start: usize,
    end: usize,
}

/// Rewrites the service's list of faults as a compiler would show it. Other errors stay as they are.
fn point_at_faults(error: Error, sql: &str) -> Error {
    let text = error.to_string();
    let Ok(Faults { errors }) = serde_json::from_str(text.trim_start_matches("Message: ")) else {
        return match text.to_lowercase().contains("order") && text.contains(" index") {
            true => anyhow!("{text} --explain gives a policy that has the index."),
            false => error,
        };
    };
    let show = |Fault { message, location }: &Fault| match location {
        Some(location) => format!("{message}\n{}", excerpt(sql, location)),
        None => message.clone(),
    };
    anyhow!("{}", errors.iter().map(show).collect::<Vec<_>>().join("\n"))
}

/// The line that has the fault, with marks under it.
fn excerpt(sql: &str, location: &Location) -> String {
    let units: Vec<_> = sql.encode_utf16().collect();
    let text =
        |from: usize, to: usize| String::from_utf16_lossy(units.get(from..to).unwrap_or(&[]));
    let shown = |text: &str| table::plain(&text.replace('\t', " "));
    let first_line = |text: &str| shown(text.lines().next().unwrap_or_default());
    let before = text(0, location.start);
    let (line, lead) = (before.split('\n').count(), before.rsplit('\n').next().unwrap_or_default());
    let marks = first_line(&text(location.start, location.end)).chars().count().max(1);
    format!(
        "  at line {line}, column {}:\n  {}{}\n  {}{}",
        lead.chars().count() + 1,
        shown(lead),
        first_line(&text(location.start, units.len())),
        " ".repeat(shown(lead).chars().count()),
        "^".repeat(marks),
    )
}
