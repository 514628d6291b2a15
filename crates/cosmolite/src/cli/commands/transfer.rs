//! `export` and `import`.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cosmolite::seed::{self, Action, FolderWriter, IdRepairs, ItemFile, Step};
use cosmolite::{AccountConfig, Billing, Config};
use cosmolite_engine::{Account, ContainerPath, Declaration, ExportPage};
use cosmolite_model::Body;
use cosmolite_model::limits::REQUEST_BYTES_MAX;
use http::Method;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::cli::client::{Client, route};

const STANDARD_INPUT: &str = "-";

#[derive(clap::Args)]
pub(crate) struct ExportArgs {
    /// A new or empty folder
    folder: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct ImportArgs {
    /// A seed folder, or a file of items: a JSON array, JSON Lines or a query's reply. '-' is standard input
    path: PathBuf,
    /// For a file, the id of the database
    #[arg(requires = "container")]
    database: Option<String>,
    /// For a file, the id of the container
    container: Option<String>,
}

#[derive(Deserialize)]
struct Declarations {
    declarations: Vec<Declaration>,
}

#[derive(Deserialize)]
struct Stats {
    billing: Billing,
    containers: Vec<ContainerSize>,
}

#[derive(Deserialize)]
struct ContainerSize {
    database: String,
    id: String,
    items: u64,
}

pub(super) async fn export(client: &Client, args: ExportArgs) -> Result<String> {
    let Declarations { declarations } = client.control(Method::GET, "declarations", None).await?;
    let Stats { containers, .. } = client.control(Method::GET, "stats", None).await?;
    let mut writer = FolderWriter::create(&args.folder)?;
    writer.declare(&declarations)?;
    let progress = progress_bar(containers.iter().map(|container| container.items).sum())?;
    for ContainerSize { database, id, .. } in
        containers.iter().filter(|container| container.items > 0)
    {
        let path = writer.items_file(database, id);
        let cannot_write = || format!("cannot write {}", path.display());
        let mut file = File::create(&path).with_context(cannot_write)?;
        let mut next = Some(0);
        while let Some(first) = next {
            let route = format!("{}?from={first}", route(&["items", database, id]));
            let page: ExportPage = client.control(Method::GET, &route, None).await?;
            file.write_all(page.lines.as_bytes()).with_context(cannot_write)?;
            progress.inc(page.lines.matches('\n').count() as u64);
            next = page.next;
        }
    }
    progress.finish_and_clear();
    let (items, folder) = (progress.position(), args.folder.display());
    Ok(format!("Exported {items} items of {} containers to {folder}.\n", containers.len()))
}

pub(super) async fn import(client: &Client, args: ImportArgs) -> Result<String> {
    let steps = match (args.database, args.container) {
        (Some(database), Some(container)) => {
            vec![Step { file: args.path, action: Action::LoadItems { database, container } }]
        }
        _ if args.path == Path::new(STANDARD_INPUT)
            || args.path.exists() && !args.path.is_dir() =>
        {
            bail!("name the database and the container that {} goes into", args.path.display())
        }
        _ => seed::read_folder(&args.path)?,
    };
    let Declarations { declarations } = client.control(Method::GET, "declarations", None).await?;
    let mut files = rehearse(client, &declarations, &steps).await?.into_iter();

    let (progress, mut repairs) = (progress_bar(0)?, IdRepairs::default());
    for Step { file, action } in &steps {
        match action {
            Action::Declare(declaration) => {
                let body = Some(serde_json::to_value(declaration)?);
                let sent = client.control::<IgnoredAny>(Method::POST, "declarations", body).await;
                sent.with_context(|| file.display().to_string())?;
            }
            Action::LoadItems { database, container } => {
                let route = route(&["items", database, container]);
                // A rehearsal has none of the stored items, whose unique keys may be in the way.
                let check_first = has_unique_keys(&declarations, container);
                let items = files.next().context("the rehearsal read every file of items")?;
                load_items(client, &route, &items, check_first, &progress).await?;
                repairs += items.id_repairs()?;
            }
        }
    }
    progress.finish_and_clear();
    let report = format!("Imported {} items. {repairs}", progress.position());
    Ok(format!("{}\n", report.trim_end()))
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
    progress: &ProgressBar,
) -> Result<()> {
    let items = file.items()?;
    progress.inc_length(items.len() as u64);
    if check_first {
        let route = format!("{route}?check=true");
        upload(client, &route, file, &items, &ProgressBar::hidden()).await?;
    }
    upload(client, route, file, &items, progress).await
}

/// Takes every step on a copy of the emulator with no items, so that a bad file imports nothing.
/// Returns the files of items that it read, since a pipe cannot be read twice.
async fn rehearse(
    client: &Client,
    declarations: &[Declaration],
    steps: &[Step],
) -> Result<Vec<ItemFile>> {
    let Stats { billing, .. } = client.control(Method::GET, "stats", None).await?;
    let copy = Account::new(AccountConfig { billing, ..Config::default().account });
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
        let file = if step.file == Path::new(STANDARD_INPUT) {
            ItemFile::from_reader("standard input", io::stdin().lock())?
        } else {
            ItemFile::read(&step.file)?
        };
        file.load_into(&copy, &ContainerPath::by_id(database, container), true)?;
        files.push(file);
    }
    Ok(files)
}

async fn upload(
    client: &Client,
    route: &str,
    file: &ItemFile,
    items: &[&str],
    progress: &ProgressBar,
) -> Result<()> {
    let mut rest = items;
    while !rest.is_empty() {
        let (lines, count) = fill_request(rest)?;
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
fn fill_request(items: &[&str]) -> Result<(String, usize)> {
    let mut lines = String::new();
    for (count, item) in items.iter().enumerate() {
        let item = Body::parse_user_members(item.as_bytes())?;
        if count > 0 {
            if lines.len() + 1 + item.as_str().len() > REQUEST_BYTES_MAX {
                return Ok((lines, count));
            }
            lines.push('\n');
        }
        lines.push_str(item.as_str());
    }
    Ok((lines, items.len()))
}

/// On standard error, and only if that is a terminal.
fn progress_bar(items: u64) -> Result<ProgressBar> {
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} items, {eta} left")?;
    Ok(ProgressBar::new(items).with_style(style))
}
