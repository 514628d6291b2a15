//! Loads a large file of JSON Lines a part at a time, so that it is never in memory whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::panic::resume_unwind;
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use cosmolite_engine::{Account, ContainerPath, PreparedImport};

const PART_BYTES: u64 = 1024 * 1024;

/// Says whether the file had a new, valid item on each line. If not, some may have been stored, and
/// it must be loaded whole, which also finds the cause. A file of one part is left to that too.
pub(super) fn load(file: &Path, account: &Account, container: &ContainerPath) -> io::Result<bool> {
    let reader = BufReader::new(File::open(file)?);
    if reader.get_ref().metadata()?.len() <= PART_BYTES {
        return Ok(false);
    }
    let stored_before = stored_items(account);
    let (sender, parts) = mpsc::sync_channel(0);
    thread::scope(|scope| {
        // Storing takes one core, so the others read and parse the next part meanwhile.
        let reading = scope.spawn(move || prepare_parts(reader, account, container, &sender));
        let is_stored = parts.into_iter().all(|part| account.finish_import(part).is_ok());
        let count = reading.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        // An id that comes again in a later part has replaced the first.
        Ok(is_stored
            && count.is_some_and(|it| it > 0 && stored_items(account) == stored_before + it))
    })
}

/// Gives the number of items, or `None` if a line is no valid item or a part was not wanted.
fn prepare_parts(
    mut reader: impl BufRead,
    account: &Account,
    container: &ContainerPath,
    parts: &SyncSender<PreparedImport>,
) -> io::Result<Option<u64>> {
    let (mut part, mut count) = (Vec::new(), 0);
    while reader.by_ref().take(PART_BYTES).read_to_end(&mut part)? > 0 {
        reader.read_until(b'\n', &mut part)?;
        let Ok(lines) = str::from_utf8(&part).map(non_blank_lines) else { return Ok(None) };
        if !account.prepare_import(container, &lines).is_ok_and(|it| parts.send(it).is_ok()) {
            return Ok(None);
        }
        count += lines.len() as u64;
        part.clear();
    }
    Ok(Some(count))
}

pub(super) fn non_blank_lines(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.trim_ascii().is_empty()).collect()
}

fn stored_items(account: &Account) -> u64 {
    account.stats().containers.iter().map(|it| it.items + it.expired_pending).sum()
}
