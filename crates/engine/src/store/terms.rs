//! Counts the index terms that a write is charged for. They follow the indexing policy, whatever
//! indexes have really been built.

use cosmolite_model::Document;
use cosmolite_model::json::{Census, JsonKind, JsonView, Member};
use foldhash::HashMap;

use super::Item;
use crate::schema::{IndexingPolicy, PathCursor};

/// For `id` and `_ts`, which are indexed under every policy.
const ITEM_TERMS: u32 = 3;
/// For `_ts`, which changes with every update.
const UPDATE_TERMS: u32 = 2;
const SCALAR_TERMS: u32 = 2;

/// The terms of an item's own members, when all are indexed.
pub(crate) fn of_everything(Census { scalars, containers }: Census) -> u32 {
    let without_id = scalars - 1;
    SCALAR_TERMS * without_id + containers
}

pub(crate) fn of_item(item: &Item, indexing: &IndexingPolicy) -> u32 {
    let Some(root) = indexing.root() else { return 0 };
    let members = if indexing.includes_everything() {
        item.full_terms.map_or_else(|| of_everything(item.document.census()), u32::from)
    } else {
        of_members(user_members(item.document.view()), root)
    };
    ITEM_TERMS + members + indexing.composites.len() as u32
}

/// The terms of whatever an update changes, adds or removes.
pub(crate) fn changed(old: &Item, new: &Item, indexing: &IndexingPolicy) -> u32 {
    let Some(root) = indexing.root() else { return 0 };
    let (old, new) = (old.document.view(), new.document.view());
    let composites = indexing.composites.iter().filter(|composite| {
        composite.iter().any(|column| column.path.find(old) != column.path.find(new))
    });
    UPDATE_TERMS
        + between_members(user_members(old), user_members(new), root)
        + composites.count() as u32
}

fn user_members(item: JsonView<'_>) -> impl Iterator<Item = Member<'_>> {
    let own =
        item.members().take_while(|member| member.escaped_name() != Document::SYSTEM_PROPERTIES[0]);
    own.filter(|member| member.escaped_name() != "id")
}

fn of_members<'a>(members: impl Iterator<Item = Member<'a>>, cursor: PathCursor<'_>) -> u32 {
    members.map(|member| of_value(member.value, cursor.member_of(&member))).sum()
}

fn of_value(value: JsonView<'_>, cursor: PathCursor<'_>) -> u32 {
    let inside = match value.kind() {
        _ if cursor.excludes_everything() => return 0,
        JsonKind::Object => of_members(value.members(), cursor),
        JsonKind::Array => {
            value.elements().map(|element| of_value(element, cursor.element())).sum()
        }
        _ => return if cursor.includes_scalar() { SCALAR_TERMS } else { 0 },
    };
    inside + u32::from(cursor.includes_subtree())
}

fn between(old: Option<JsonView<'_>>, new: Option<JsonView<'_>>, cursor: PathCursor<'_>) -> u32 {
    match (old, new) {
        _ if old == new => 0,
        (Some(old), Some(new))
            if old.kind() == JsonKind::Object && new.kind() == JsonKind::Object =>
        {
            between_members(old.members(), new.members(), cursor)
        }
        (Some(old), Some(new))
            if old.kind() == JsonKind::Array && new.kind() == JsonKind::Array =>
        {
            let (mut old, mut new) = (old.elements(), new.elements());
            let pairs = std::iter::repeat_with(|| (old.next(), new.next()));
            let pairs = pairs.take_while(|pair| *pair != (None, None));
            pairs.map(|(old, new)| between(old, new, cursor.element())).sum()
        }
        _ => {
            [old, new].into_iter().flatten().map(|value| of_value(value, cursor)).max().unwrap_or(0)
        }
    }
}

fn between_members<'a>(
    old: impl Iterator<Item = Member<'a>>,
    new: impl Iterator<Item = Member<'a>>,
    cursor: PathCursor<'_>,
) -> u32 {
    let (mut old, mut new) = (old.peekable(), new.peekable());
    let mut terms = 0;
    // Members nearly always keep their order, and then need no table.
    while let (Some(before), Some(after)) = (old.peek(), new.peek())
        && before.escaped_name() == after.escaped_name()
    {
        if before.value != after.value {
            terms += between(Some(before.value), Some(after.value), cursor.member_of(after));
        }
        old.next();
        new.next();
    }
    if old.peek().is_none() {
        return terms + of_members(new, cursor);
    }
    let mut unmatched: HashMap<_, _> = old.map(|member| (member.escaped_name(), member)).collect();
    for after in new {
        let before = unmatched.remove(after.escaped_name()).map(|member| member.value);
        terms += between(before, Some(after.value), cursor.member_of(&after));
    }
    terms + of_members(unmatched.into_values(), cursor)
}
