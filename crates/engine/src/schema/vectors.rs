//! The vector embedding policy and the vector indexes. Our search is exact, so only the metrics
//! have an effect; the rest is checked so that what the service would refuse is refused here.

use std::ops::RangeInclusive;

use cosmolite_sql::{ItemPath, Metric, VECTOR_DATA_TYPES};
use serde_json::Value;

use super::{distinct_paths, list, object, plain, property_path};
use crate::{Error, Result};

const DIMENSIONS_MAX: i64 = 4096;
/// The types of index, each with the most dimensions that it takes.
const INDEX_TYPES: [(&str, i64); 3] =
    [("flat", 505), ("quantizedFlat", DIMENSIONS_MAX), ("diskANN", DIMENSIONS_MAX)];
const QUANTIZATION_BYTES_MAX: i64 = 512;
const SEARCH_LIST_SIZES: RangeInclusive<i64> = 25..=500;
const SHARD_PATHS_MAX: usize = 1;

/// Checks both lists in a container's body, and gives the metric of each path.
pub(super) fn parse(body: &Value) -> Result<Vec<(ItemPath, Metric)>> {
    object(&body["vectorEmbeddingPolicy"], "vectorEmbeddingPolicy")?;
    let (embeddings, indexes) = (embeddings(body)?, indexes(body)?);
    distinct_paths(embeddings, "Vector Embedding Policy")?;
    distinct_paths(indexes, "Vector Indexing Policy")?;
    let metrics = embeddings.iter().map(parse_embedding).collect::<Result<_>>()?;
    indexes.iter().try_for_each(|index| check_index(index, embeddings))?;
    Ok(metrics)
}

/// A replace may add a path or drop one, but not change one that it keeps.
pub(super) fn check_replacement(old: &Value, new: &Value) -> Result<()> {
    let lists = [
        ("embedding policy", embeddings(old)?, embeddings(new)?),
        ("vector indexing policy", indexes(old)?, indexes(new)?),
    ];
    for (policy, before, after) in lists {
        let is_changed = |old: &Value| at_path_of(old, after).is_some_and(|new| !agree(old, new));
        if before.iter().any(is_changed) {
            return Err(Error::bad_request(format!(
                "Paths in existing {policy} cannot be modified in Collection Replace. They can \
                 only be added or removed."
            )));
        }
    }
    Ok(())
}

/// SDKs that read a policy and send it back change the case of its keywords, and add nulls.
fn agree(old: &Value, new: &Value) -> bool {
    let mut names = [old, new].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
    names.all(|name| plain(&old[name]).eq_ignore_ascii_case(&plain(&new[name])))
}

fn embeddings(body: &Value) -> Result<&[Value]> {
    list(&body["vectorEmbeddingPolicy"]["vectorEmbeddings"], "vectorEmbeddings")
}

fn indexes(body: &Value) -> Result<&[Value]> {
    list(&body["indexingPolicy"]["vectorIndexes"], "vectorIndexes")
}

fn at_path_of<'a>(entry: &Value, among: &'a [Value]) -> Option<&'a Value> {
    among.iter().find(|other| other["path"] == entry["path"])
}

fn parse_embedding(embedding: &Value) -> Result<(ItemPath, Metric)> {
    let refused = |fault| Error::bad_request(format!("The Vector Embedding Policy has {fault}."));
    let invalid =
        |what, member| refused(format!("an invalid {what}:{}", plain(&embedding[member])));
    let path = property_path(&embedding["path"]).map_err(|_| invalid("Path", "path"))?;
    let data_type = plain(&embedding["dataType"]);
    if !VECTOR_DATA_TYPES.iter().any(|known| known.eq_ignore_ascii_case(&data_type)) {
        return Err(invalid("DataType", "dataType"));
    }
    let metric = Metric::named(&plain(&embedding["distanceFunction"]))
        .ok_or_else(|| invalid("DistanceFunction", "distanceFunction"))?;
    match embedding["dimensions"].as_i64().ok_or_else(|| invalid("Dimensions", "dimensions"))? {
        1..=DIMENSIONS_MAX => Ok((ItemPath::of_members(path.segments()), metric)),
        few @ ..1 => Err(refused(format!(
            "Dimensions:{few} which is less than the minimum supported value:1"
        ))),
        many => Err(refused(format!(
            "Dimensions:{many} which is more than the maximum supported value:{DIMENSIONS_MAX}"
        ))),
    }
}

fn check_index(index: &Value, embeddings: &[Value]) -> Result<()> {
    let (path, kind) = (plain(&index["path"]), plain(&index["type"]));
    let refused = |fault| Error::bad_request(format!("The Vector Indexing Policy's {fault}."));
    let dimensions = at_path_of(index, embeddings)
        .and_then(|embedding| embedding["dimensions"].as_i64())
        .ok_or_else(|| refused(format!("path::{path} not matching in Embedding's path")))?;
    let (_, dimensions_max) = (INDEX_TYPES.into_iter())
        .find(|(known, _)| known.eq_ignore_ascii_case(&kind))
        .ok_or_else(|| refused(format!("Index Type::{kind} is invalid")))?;
    if dimensions > dimensions_max {
        return Err(refused(format!(
            "Index Type::{kind} supports at most {dimensions_max} dimensions, and path::{path} \
             has {dimensions}"
        )));
    }
    let byte_sizes = 1..=dimensions.min(QUANTIZATION_BYTES_MAX);
    check_parameter(&index["quantizationByteSize"], "QuantizationByteSize", byte_sizes)?;
    check_parameter(&index["indexingSearchListSize"], "IndexingSearchListSize", SEARCH_LIST_SIZES)?;
    check_shard_key(list(&index["vectorIndexShardKey"], "vectorIndexShardKey")?)
}

fn check_parameter(value: &Value, name: &str, allowed: RangeInclusive<i64>) -> Result<()> {
    if value.is_null() || value.as_i64().is_some_and(|value| allowed.contains(&value)) {
        return Ok(());
    }
    let (least, most) = allowed.into_inner();
    Err(Error::bad_request(format!(
        "The Vector Indexing Policy parameter {name} value :: {value} is out of range. The allowed \
         range is between {least} and {most}."
    )))
}

fn check_shard_key(paths: &[Value]) -> Result<()> {
    if paths.len() > SHARD_PATHS_MAX {
        return Err(Error::bad_request(format!(
            "The number of shard paths defined in the Vector Indexing Policy: {} exceeds the \
             maximum: {SHARD_PATHS_MAX}.",
            paths.len()
        )));
    }
    match paths.iter().find(|path| property_path(path).is_err()) {
        Some(path) => Err(Error::bad_request(format!(
            "The Vector Indexing Policy has an invalid Shard Path: {}.",
            plain(path)
        ))),
        None => Ok(()),
    }
}
