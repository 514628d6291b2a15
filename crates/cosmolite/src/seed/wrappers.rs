//! Tells the items of a file from what is wrapped around them.
//!
//! An object with an `id` is always an item. One without may be an item that needs an id, or a
//! wrapper, and a wrong guess would store the wrong data. So what could be either is refused.

use indexmap::IndexMap;
use serde_json::value::RawValue;

/// The members of an object, in order, with their values unparsed.
pub(super) type Members<'a> = IndexMap<String, &'a RawValue>;

/// How far below an object an array of items is looked for.
const WRAPPER_LEVELS_MAX: usize = 3;
const AS_ONE_ITEM: &str = "to load it as one item, give it an id or put the file's items in [ ]";

pub(super) struct Ambiguity<'a> {
    pub(super) value: &'a RawValue,
    pub(super) cause: String,
}

/// The items among the values that a file holds at its top level.
pub(super) fn items<'a>(values: &[&'a RawValue]) -> Result<Vec<&'a RawValue>, Ambiguity<'a>> {
    let (mut items, mut bare) = (Vec::new(), Vec::new());
    let mut first_wrapper = None;
    for &value in values {
        if let Some(elements) = elements(value) {
            for element in elements {
                items.extend(saved_page(element).unwrap_or_else(|| vec![element]));
            }
            continue;
        }
        let members = members_without_id(value).unwrap_or_default();
        if let Some(documents) = named_items(&members) {
            items.extend(documents);
        } else if let Some(wrapped) = only_member_items(&members) {
            first_wrapper.get_or_insert(value);
            items.extend(wrapped);
        } else {
            bare.push(value);
            items.push(value);
        }
    }
    let Some(&first_bare) = bare.first() else { return Ok(items) };
    if let Some(value) = first_wrapper {
        let cause = format!(
            "this object has no id and holds only an array, as a wrapper of items does, but the \
             file has plain items too; {AS_ONE_ITEM}"
        );
        return Err(Ambiguity { value, cause });
    }
    // Several objects are items, unless each looks like a page of items that have ids.
    if (bare.len() == 1 || bare.iter().all(|value| holds_items_with_ids(value)))
        && let Some(cause) = doubt(first_bare)
    {
        return Err(Ambiguity { value: first_bare, cause });
    }
    Ok(items)
}

pub(super) fn members(value: &RawValue) -> Option<Members<'_>> {
    serde_json::from_str(value.get()).ok()
}

fn members_without_id(value: &RawValue) -> Option<Members<'_>> {
    members(value).filter(|members| !members.contains_key("id"))
}

fn elements(value: &RawValue) -> Option<Vec<&RawValue>> {
    value.get().starts_with('[').then(|| serde_json::from_str(value.get()).ok())?
}

fn is_object(value: &RawValue) -> bool {
    value.get().starts_with('{')
}

/// The items of a query's reply, or of one of the samples of Azure's Data Explorer.
fn named_items<'a>(members: &Members<'a>) -> Option<Vec<&'a RawValue>> {
    let is_sample = members.contains_key("collectionId") || members.contains_key("databaseId");
    elements(members.get("Documents").or(members.get("data").filter(|_| is_sample))?)
}

/// Inside an array, only the `_count` beside `Documents` shows that this is a reply.
fn saved_page(value: &RawValue) -> Option<Vec<&RawValue>> {
    let members = value.get().contains("\"_count\"").then(|| members_without_id(value))??;
    elements(members.get("_count").and(members.get("Documents"))?)
}

fn only_member_items<'a>(members: &Members<'a>) -> Option<Vec<&'a RawValue>> {
    let (_, value) = members.first().filter(|_| members.len() == 1)?;
    elements(value).filter(|elements| elements.iter().all(|element| is_object(element)))
}

fn holds_items_with_ids(value: &RawValue) -> bool {
    let has_id = |item: &&RawValue| members(item).is_some_and(|item| item.contains_key("id"));
    let mut arrays =
        members_without_id(value).into_iter().flatten().filter_map(|it| elements(it.1));
    arrays.any(|array| array.first().is_some_and(has_id))
}

/// Why an object might not be one item.
fn doubt(value: &RawValue) -> Option<String> {
    let members = members_without_id(value)?;
    if let Some(path) = array_of_objects(&members, WRAPPER_LEVELS_MAX) {
        return Some(format!(
            "this object has no id, and its member '{path}' is an array of objects, so it may be one \
             item or a wrapper of items; to load that array, make it the whole file; {AS_ONE_ITEM}"
        ));
    }
    (!members.is_empty() && members.values().all(|value| is_object(value))).then(|| {
        format!(
            "this object has no id, and all its members are objects, so it may be one item or items \
             by name; to load those, make them an array; {AS_ONE_ITEM}"
        )
    })
}

/// The path of the first one, with dots between its names.
fn array_of_objects(object: &Members<'_>, levels: usize) -> Option<String> {
    object.iter().find_map(|(name, value)| match elements(value) {
        Some(elements) => elements.into_iter().any(is_object).then(|| name.clone()),
        None if levels == 1 => None,
        None => Some(format!("{name}.{}", array_of_objects(&members(value)?, levels - 1)?)),
    })
}
