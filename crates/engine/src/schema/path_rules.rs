use cosmolite_model::json::Member;
use cosmolite_model::limits::NESTING_LEVELS_MAX;
use cosmolite_model::{PropertyPath, Text};
use foldhash::HashMap;

use crate::{Error, Result};

/// The segment that stands for every element of an array.
const ANY_ELEMENT: &str = "[]";

/// The included and excluded paths of an indexing policy, as a tree. The deepest rule wins.
#[derive(Debug, Default)]
pub(super) struct PathRules {
    children: HashMap<Text, PathRules>,
    /// From a path that ends in `/?`.
    scalar: Option<bool>,
    /// From a path that ends in `/*`.
    subtree: Option<bool>,
}

impl PathRules {
    pub(super) fn add(&mut self, path: &str, included: bool) -> Result<()> {
        let invalid = || {
            Error::bad_request(format!(
                "The indexing path '{path}' could not be accepted. Please ensure that the path is a \
                 valid path. Common errors include invalid characters or absence of quotes around \
                 labels, or a path that ends in neither /? nor /*."
            ))
        };
        let (stem, ending) =
            if path == "/" { ("", "*") } else { path.rsplit_once('/').ok_or_else(invalid)? };
        let mut node = self;
        if !stem.is_empty() {
            let has_wildcard = stem.split('/').any(|segment| matches!(segment, "*" | "?"));
            let is_sound =
                |stem: &PropertyPath| !has_wildcard && stem.segments().len() <= NESTING_LEVELS_MAX;
            for segment in
                PropertyPath::parse(stem).filter(is_sound).ok_or_else(invalid)?.segments()
            {
                node = node.children.entry(segment.clone()).or_default();
            }
        }
        let rule = match ending {
            "?" => &mut node.scalar,
            "*" => &mut node.subtree,
            _ => return Err(invalid()),
        };
        if rule.replace(included) == Some(!included) {
            return Err(Error::bad_request(format!(
                "The indexing path '{path}' is both included and excluded."
            )));
        }
        Ok(())
    }

    /// `None` if no rule covers the root, which a policy must do.
    pub(super) fn root(&self) -> Option<PathCursor<'_>> {
        self.subtree.map(|included| PathCursor { rules: Some(self), included })
    }
}

/// A place in a document, and what the policy says of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PathCursor<'a> {
    /// `None` below the deepest rule.
    rules: Option<&'a PathRules>,
    /// By the nearest rule that ends in `/*`.
    included: bool,
}

impl PathCursor<'_> {
    pub(crate) fn member(self, name: &str) -> Self {
        let rules = self.rules.and_then(|rules| rules.children.get(name));
        Self { rules, included: rules.and_then(|rules| rules.subtree).unwrap_or(self.included) }
    }

    /// As [`Self::member`], but decodes the name only where a rule could depend on it.
    pub(crate) fn member_of(self, member: &Member<'_>) -> Self {
        if self.rules.is_some() { self.member(&member.name()) } else { self }
    }

    /// Here, but with only the rules below deciding what is included.
    pub(crate) fn without_wildcard(self) -> Self {
        Self { included: false, ..self }
    }

    pub(crate) fn element(self) -> Self {
        self.member(ANY_ELEMENT)
    }

    pub(crate) fn includes_scalar(self) -> bool {
        self.rules.and_then(|rules| rules.scalar).unwrap_or(self.included)
    }

    pub(crate) fn includes_subtree(self) -> bool {
        self.included
    }

    pub(crate) fn excludes_everything(self) -> bool {
        self.rules.is_none() && !self.included
    }
}
