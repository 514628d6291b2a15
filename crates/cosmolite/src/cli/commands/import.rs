use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::builder::BoolishValueParser;
use cosmolite::seed::{self, Action, IdRepairs, ItemFile, Step, Template};
use cosmolite::{AccountConfig, Billing, Config};
use cosmolite_engine::{Account, ContainerPath, Declaration};
use cosmolite_model::Body;
use cosmolite_model::limits::REQUEST_BYTES_MAX;
use http::Method;
use indicatif::ProgressBar;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::cli::client::{Client, route};
use crate::cli::operands::{ContainerName, Operands};
use crate::cli::output::{counted, progress_bar};
use crate::cli::text_file::STANDARD_STREAM;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A seed folder, a Bicep or JSON template, or a file of items: a JSON array, JSON Lines or a query's reply. '-' is standard input
    path: PathBuf,
    /// For a file, the container that it goes into
    #[arg(value_name = "DB/CONTAINER")]
    words: Vec<String>,
    /// Let each item keep its _ts, and so its age
    #[arg(long, env = "COSMOLITE_KEEP_TS", value_parser = BoolishValueParser::new())]
    keep_ts: bool,
    /// For a template, a file of parameters or NAME=VALUE. May be repeated
    #[arg(long, short, value_name = "FILE|NAME=VALUE")]
    parameters: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Deployed {
    resources: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct Stats {
    billing: Billing,
    clock: Clock,
}

#[derive(Deserialize)]
struct Clock {
    now: u32,
}

pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    let (mut operands, keep_ts) = (Operands::new(args.words), args.keep_ts);
    let destination = if operands.is_empty() { None } else { Some(operands.container()?) };
    operands.finish()?;
    if destination.is_none() && Template::is_in(&args.path) {
        return deploy(client, &Template::read(&args.path, &args.parameters)?).await;
    }
    ensure!(
        args.parameters.is_empty(),
        "--parameters is for a template, which {} is not",
        args.path.display()
    );
    let steps = match destination {
        Some(ContainerName { database, container }) => {
            vec![Step { file: args.path, action: Action::LoadItems { database, container } }]
        }
        _ if args.path == Path::new(STANDARD_STREAM)
            || args.path.exists() && !args.path.is_dir() =>
        {
            bail!("name the database and the container that {} goes into", args.path.display())
        }
        _ => seed::read_folder(&args.path)?,
    };
    let declarations = client.declarations().await?;
    let mut files = rehearse(client, &declarations, &steps, keep_ts).await?.into_iter();

    let (progress, mut repairs, mut undated) = (progress_bar(0)?, IdRepairs::default(), 0);
    for Step { file, action } in &steps {
        match action {
            Action::Declare(declaration) => {
                let body = Some(serde_json::to_value(declaration)?);
                let sent = client.control::<IgnoredAny>(Method::POST, "declarations", body).await;
                sent.with_context(|| file.display().to_string())?;
            }
            Action::LoadItems { database, container } => {
                let route = format!("{}?keepTs={keep_ts}", route(&["items", database, container]));
                // A rehearsal has none of the stored items, whose unique keys may be in the way.
                let check_first = has_unique_keys(&declarations, container);
                let items = files.next().context("the rehearsal read every file of items")?;
                load_items(client, &route, &items, check_first, keep_ts, &progress).await?;
                repairs += items.id_repairs()?;
                if keep_ts {
                    undated += items.items()?.into_iter().filter(|item| !has_ts(item)).count();
                }
            }
        }
    }
    progress.finish_and_clear();
    if undated > 0 {
        tracing::warn!(
            "{} had no _ts, and so start their lifetime now; 'export --keep-ts' writes it",
            counted(undated as u64, "item")
        );
    }
    let report = format!("Imported {} items. {repairs}", progress.position());
    Ok(format!("{}\n", report.trim_end()))
}

async fn deploy(client: &Client, template: &Template) -> Result<String> {
    let sent =
        client.control(Method::POST, "templates", Some(serde_json::to_value(template)?)).await;
    let Deployed { resources, warnings } =
        sent.with_context(|| template.file.display().to_string())?;
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(format!("Deployed {}.\n", counted(resources.len() as u64, "resource")))
}

fn has_ts(item: &str) -> bool {
    Body::parse(item.as_bytes()).is_ok_and(|body| body.view().get("_ts").is_some())
}

fn has_unique_keys(declarations: &[Declaration], container: &str) -> bool {
    let mut bodies = declarations.iter().map(|declared| &declared.body);
    bodies.any(|body| body["id"] == container && !body["uniqueKeyPolicy"].is_null())
}

async fn load_items(
    client: &Client,
    route: &str,
    file: &ItemFile,
    check_first: bool,
    keep_ts: bool,
    progress: &ProgressBar,
) -> Result<()> {
    let items = file.items()?;
    progress.inc_length(items.len() as u64);
    if check_first {
        let route = format!("{route}&check=true");
        upload(client, &route, file, &items, keep_ts, &ProgressBar::hidden()).await?;
    }
    upload(client, route, file, &items, keep_ts, progress).await
}

/// Takes every step on a copy of the emulator with no items, so that a bad file imports nothing.
/// Returns the files of items that it read, since a pipe cannot be read twice.
async fn rehearse(
    client: &Client,
    declarations: &[Declaration],
    steps: &[Step],
    keep_ts: bool,
) -> Result<Vec<ItemFile>> {
    let Stats { billing, clock } = client.control(Method::GET, "stats", None).await?;
    let clock_start = Some(clock.now);
    let copy = Account::new(AccountConfig {
        billing,
        clock_start,
        clock_frozen: true,
        ..Config::default().account
    });
    declarations.iter().try_for_each(|declaration| copy.declare(declaration))?;
    let exists = |database: &str, container: &str| {
        copy.stats().containers.iter().any(|held| held.database == database && held.id == container)
    };
    let mut files = Vec::new();
    for step in steps {
        let Action::LoadItems { database, container } = &step.action else {
            step.apply(&copy, true)?;
            continue;
        };
        if !exists(database, container) {
            bail!(
                "there is no container {database}/{container}; create it, or import a seed folder"
            );
        }
        let file = if step.file == Path::new(STANDARD_STREAM) {
            ItemFile::from_reader("standard input", io::stdin().lock())?
        } else {
            ItemFile::read(&step.file)?
        };
        let path = ContainerPath::by_id(database, container);
        file.load_into(&copy, &path, true)?;
        if keep_ts {
            let items = file.items()?;
            copy.import_items_with_ts(&path, &items, true).map_err(|refusal| {
                file.blame(refusal.index.map_or("", |index| items[index]), refusal.error)
            })?;
        }
        files.push(file);
    }
    Ok(files)
}

async fn upload(
    client: &Client,
    route: &str,
    file: &ItemFile,
    items: &[&str],
    keep_ts: bool,
    progress: &ProgressBar,
) -> Result<()> {
    let mut rest = items;
    while !rest.is_empty() {
        let (lines, count) = fill_request(rest, keep_ts)?;
        if let Err(error) = client.control_lines::<IgnoredAny>(route, lines).await {
            let text = error.to_string();
            let refusal = text.strip_prefix("Line ").and_then(|text| text.split_once(": "));
            let blamed = refusal.and_then(|(line, cause)| {
                Some(file.blame(rest.get(line.parse::<usize>().ok()?.checked_sub(1)?)?, cause))
            });
            return Err(blamed.map_or(error, Into::into));
        }
        progress.inc(count as u64);
        rest = &rest[count..];
    }
    Ok(())
}

/// As many of the items as fit in one request, a line each, and how many that is.
fn fill_request(items: &[&str], keep_ts: bool) -> Result<(String, usize)> {
    let mut lines = String::new();
    for (count, item) in items.iter().enumerate() {
        let item = one_line(item, keep_ts)?;
        if count > 0 {
            if lines.len() + 1 + item.len() > REQUEST_BYTES_MAX {
                return Ok((lines, count));
            }
            lines.push('\n');
        }
        lines.push_str(&item);
    }
    Ok((lines, items.len()))
}

/// The item on one line, with no system property but a `_ts` that is to be kept.
fn one_line(item: &str, keep_ts: bool) -> Result<String> {
    let body = Body::parse_user_members(item.as_bytes())?;
    let whole = keep_ts.then(|| Body::parse(item.as_bytes())).transpose()?;
    Ok(match whole.as_ref().and_then(|whole| whole.view().get("_ts")) {
        Some(ts) => body.with_members([("_ts", ts.to_value())]).as_str().to_owned(),
        None => body.as_str().to_owned(),
    })
}
