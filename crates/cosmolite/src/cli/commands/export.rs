use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::BoolishValueParser;
use cosmolite::seed::FolderWriter;
use cosmolite_engine::{Declaration, ExportPage, Place};
use http::Method;
use indicatif::ProgressBar;
use serde::Deserialize;

use super::service::no_container;
use crate::cli::client::{Client, route};
use crate::cli::operands::{ContainerName, Operands};
use crate::cli::output::progress_bar;
use crate::cli::text_file::STANDARD_STREAM;

const ITEM_FILE_EXTENSIONS: [&str; 2] = ["jsonl", "ndjson"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A new or empty folder. One container's items may also go to a new .jsonl file, or to '-'
    path: PathBuf,
    /// Only this container
    #[arg(value_name = "DB/CONTAINER")]
    words: Vec<String>,
    /// Write each item's _ts, for 'import --keep-ts'
    #[arg(long, env = "COSMOLITE_KEEP_TS", value_parser = BoolishValueParser::new())]
    keep_ts: bool,
}

#[derive(Deserialize)]
struct Stats {
    containers: Vec<ContainerSize>,
}

#[derive(Deserialize)]
struct ContainerSize {
    database: String,
    id: String,
    items: u64,
}

impl ContainerSize {
    fn has_items_to_load(&self, declarations: &[Declaration]) -> bool {
        let place = Place::Container { database: self.database.clone() };
        let own = declarations.iter().find(|it| it.place == place && it.body["id"] == self.id);
        self.items > 0 && !own.is_some_and(Declaration::is_secondary_index)
    }
}

struct Exporter<'a> {
    client: &'a Client,
    keep_ts: bool,
    progress: ProgressBar,
}

pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    let mut operands = Operands::new(args.words);
    let only = if operands.is_empty() { None } else { Some(operands.container()?) };
    operands.finish()?;
    let mut declarations = client.declarations().await?;
    let Stats { mut containers } = client.control(Method::GET, "stats", None).await?;
    if let Some(name) = &only {
        declarations.retain(|declared| belongs_to(declared, name));
        containers.retain(|it| it.database == name.database && it.id == name.container);
        ensure!(!containers.is_empty(), no_container(name));
    }
    let progress = progress_bar(containers.iter().map(|container| container.items).sum())?;
    let (exporter, path) = (Exporter { client, keep_ts: args.keep_ts, progress }, &args.path);

    if path == Path::new(STANDARD_STREAM) {
        ensure!(only.is_some(), "name the container whose items go to standard output");
        exporter.write(&containers[0], &mut io::stdout()).await?;
        exporter.progress.finish_and_clear();
        return Ok(String::new());
    }
    let is_item_file = ITEM_FILE_EXTENSIONS.iter().any(|it| path.extension() == Some(it.as_ref()));
    if only.is_some() && is_item_file {
        exporter.save(&containers[0], path).await?;
    } else {
        let mut writer = FolderWriter::create(path)?;
        writer.declare(&declarations)?;
        for container in containers.iter().filter(|it| it.has_items_to_load(&declarations)) {
            exporter
                .save(container, &writer.items_file(&container.database, &container.id))
                .await?;
        }
    }
    exporter.progress.finish_and_clear();
    let source = only.map_or(format!("{} containers", containers.len()), |name| name.to_string());
    Ok(format!(
        "Exported {} items of {source} to {}.\n",
        exporter.progress.position(),
        path.display()
    ))
}

/// The container, its scripts and its database. Users stay behind, since their permissions may
/// name other containers.
fn belongs_to(Declaration { place, body }: &Declaration, name: &ContainerName) -> bool {
    match place {
        Place::Database => body["id"] == name.database,
        Place::Container { database } => *database == name.database && body["id"] == name.container,
        Place::Script { database, container, .. } => {
            *database == name.database && *container == name.container
        }
        Place::EncryptionKey { database } => *database == name.database,
        Place::User { .. } | Place::Permission { .. } => false,
    }
}

impl Exporter<'_> {
    async fn save(&self, container: &ContainerSize, path: &Path) -> Result<()> {
        let saved = async { self.write(container, &mut File::create_new(path)?).await };
        saved.await.with_context(|| format!("cannot write {}", path.display()))
    }

    async fn write(&self, container: &ContainerSize, out: &mut impl Write) -> Result<()> {
        let items = route(&["items", &container.database, &container.id]);
        let mut next = Some(0);
        while let Some(first) = next {
            let route = format!("{items}?from={first}&keepTs={}", self.keep_ts);
            let page: ExportPage = self.client.control(Method::GET, &route, None).await?;
            self.progress.suspend(|| out.write_all(page.lines.as_bytes()))?;
            self.progress.inc(page.lines.matches('\n').count() as u64);
            next = page.next;
        }
        Ok(out.flush()?)
    }
}
