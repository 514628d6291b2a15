//! The members of a database, a container or an offer that ask for what Cosmolite lacks.

use serde_json::Value;

use crate::{Error, Result};

const ANALYZERS: &str = "full-text analyzers other than the standard one";

/// A member, the feature that it asks for, and the values that ask for nothing. A `*` stands for
/// each element of an array.
type Row = (&'static str, &'static str, &'static [&'static str]);

const ROWS: &[Row] = &[
    ("createMode", "restores", &["Default"]),
    ("restoreParameters", "restores", &[]),
    ("vectorEmbeddingPolicy/vectorEmbeddings/*/embeddingSource", "generated embeddings", &[]),
    ("fullTextPolicy/defaultSpec/tokenizer", ANALYZERS, &["word"]),
    ("fullTextPolicy/defaultSpec/filters", ANALYZERS, &[]),
    ("fullTextPolicy/defaultSpec/stopWordListKind", ANALYZERS, &[]),
    ("fullTextPolicy/defaultSpec/addStopWords", ANALYZERS, &[]),
    ("fullTextPolicy/defaultSpec/removeStopWords", ANALYZERS, &[]),
    ("fullTextPolicy/fullTextPaths/*/tokenizer", ANALYZERS, &["word"]),
    ("fullTextPolicy/fullTextPaths/*/filters", ANALYZERS, &[]),
    ("fullTextPolicy/fullTextPaths/*/stopWordListKind", ANALYZERS, &[]),
    ("fullTextPolicy/fullTextPaths/*/addStopWords", ANALYZERS, &[]),
    ("fullTextPolicy/fullTextPaths/*/removeStopWords", ANALYZERS, &[]),
    ("offerType", "the offer types S1, S2 and S3", &["Invalid"]),
    ("content/offerIsRUPerMinuteThroughputEnabled", "request units per minute", &["false"]),
    ("content/offerAutopilotSettings/tier", "autopilot tiers", &["0"]),
    ("content/physicalPartitionThroughputInfo", "uneven throughput among partitions", &[]),
    ("content/backgroundTaskMaxAllowedThroughputPercent", "a limit on background work", &[]),
];

/// Refuses the first such member that `body` has, unless the stored `old` has it too.
pub(crate) fn check_supported(body: &Value, old: Option<&Value>) -> Result<()> {
    for (path, feature, harmless) in ROWS {
        let is_harmless = |value: &Value| match value {
            Value::Null => true,
            Value::Array(elements) => elements.is_empty(),
            _ => harmless.iter().any(|it| it.eq_ignore_ascii_case(&super::plain(value))),
        };
        let stored = old.map(|old| values_at(old, path)).unwrap_or_default();
        if values_at(body, path).iter().any(|it| !is_harmless(it) && !stored.contains(it)) {
            let member = path.rsplit('/').next().unwrap_or(path);
            return Err(Error::unsupported(&format!("{feature} (the member '{member}')")));
        }
    }
    Ok(())
}

fn values_at<'a>(root: &'a Value, path: &str) -> Vec<&'a Value> {
    path.split('/').fold(vec![root], |found, step| match step {
        "*" => found.into_iter().filter_map(Value::as_array).flatten().collect(),
        name => found.into_iter().map(|parent| &parent[name]).collect(),
    })
}
