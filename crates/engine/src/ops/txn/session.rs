//! Session tokens: `<range id>:<version>#<LSN>[#<region>=<LSN>...]`, several joined by commas.

use crate::store::Partition;
use crate::{Error, Result};

/// Refuses a malformed token, and one that is ahead of any of these partitions.
pub(super) fn check(token: &str, serving: &[Partition]) -> Result<()> {
    for entry in token.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
        let malformed =
            || Error::bad_request(format!("The session token provided '{token}' is invalid."));
        let (range_id, lsn) = parse(entry).ok_or_else(malformed)?;
        // A range goes on from its parent's LSN, so a token from before a split still holds.
        let is_meant = |partition: &&Partition| {
            range_id
                .is_none_or(|id| partition.range.id == id || partition.range.parents.contains(&id))
        };
        if serving.iter().filter(is_meant).any(|partition| lsn > partition.lsn as i64) {
            return Err(Error::session_not_available());
        }
    }
    Ok(())
}

/// Direct-mode clients leave out the range, and old ones the version.
fn parse(entry: &str) -> Option<(Option<u32>, i64)> {
    let (range_id, position) = match entry.split_once(':') {
        Some((range_id, position)) => (Some(range_id.parse().ok()?), position),
        None => (None, entry),
    };
    let mut numbers = position.split('#').map(str::parse::<i64>);
    let first = numbers.next()?.ok()?;
    Some((range_id, numbers.next().unwrap_or(Ok(first)).ok()?))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn reads_every_form_that_clients_send() {
        assert_eq!(parse("3:-1#42"), Some((Some(3), 42)));
        assert_eq!(parse("0:1#42#1=40#2=41"), Some((Some(0), 42)));
        assert_eq!(parse("0:42"), Some((Some(0), 42)));
        assert_eq!(parse("-1#42"), Some((None, 42)));
        for malformed in ["x", "0:", "0:-1#", "a:1#2"] {
            assert_eq!(parse(malformed), None, "{malformed}");
        }
    }
}
