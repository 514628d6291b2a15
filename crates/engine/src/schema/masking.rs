//! The policy of dynamic data masking.

use cosmolite_model::Document;
use cosmolite_sql::{ItemPath, Mask, MaskStrategy, Step};
use serde_json::Value;

use super::{distinct_paths, keyword, list, object, path_through_arrays, plain};
use crate::{Error, Result};

/// The path that stands for the whole item.
const ROOT: &str = "/";

/// `None` if the policy masks nothing.
pub(super) fn parse(policy: &Value) -> Result<Option<Mask>> {
    object(policy, "dataMaskingPolicy")?;
    let included = list(&policy["includedPaths"], "includedPaths")?;
    let excluded = list(&policy["excludedPaths"], "excludedPaths")?;
    distinct_paths(&[included, excluded].concat(), "Data Masking Policy")?;
    if !excluded.is_empty() && !included.iter().any(|entry| entry["path"] == ROOT) {
        return Err(Error::invalid_input(
            "a masking policy can exclude paths only if it includes the path \"/\"",
        ));
    }
    let masked = included.iter().map(|it| Ok((path(&it["path"])?, Some(strategy(it)?))));
    let shown = excluded.iter().map(|entry| Ok((path(&entry["path"])?, None)));
    let system =
        Document::SYSTEM_PROPERTIES.map(|it| Ok((ItemPath::of_members(&[it.into()]), None)));
    let rules = masked.chain(shown).chain(system).collect::<Result<_>>()?;
    let is_on = policy["isPolicyEnabled"] != false && !included.is_empty();
    Ok(is_on.then(|| Mask::new(rules)))
}

fn path(given: &Value) -> Result<ItemPath> {
    let is_position = |step: &Step| matches!(step, Step::Member(name) if name.starts_with('['));
    let is_sound =
        |path: &ItemPath| path.0.last() != Some(&Step::Each) && !path.0.iter().any(is_position);
    let parsed = if given == ROOT { Some(ItemPath::default()) } else { path_through_arrays(given) };
    parsed.filter(is_sound).ok_or_else(|| {
        Error::invalid_input(format!(
            "'{}' is not a path to mask, such as /cards/[]/number. It cannot end with [], or name \
             one element of an array",
            plain(given)
        ))
    })
}

fn strategy(entry: &Value) -> Result<MaskStrategy> {
    let count = |name: &str| {
        let count = entry[name].as_u64().and_then(|count| usize::try_from(count).ok());
        count.ok_or_else(|| {
            Error::invalid_input(format!("MaskSubstring needs a '{name}' from 0 up"))
        })
    };
    Ok(match keyword(&entry["strategy"], "strategy", &["Default", "Email", "MaskSubstring"])? {
        "Default" => MaskStrategy::Whole,
        "Email" => MaskStrategy::Email,
        _ => MaskStrategy::Substring { start: count("startPosition")?, length: count("length")? },
    })
}
