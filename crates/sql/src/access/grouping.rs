//! Chooses the order of groups and distinct rows, so that a page can start in the middle.

use cosmolite_model::Text;

use crate::origin::Origin;
use crate::path::ItemPath;
use crate::program::{Expr, INPUT, OrderKey, Program, Select};

/// Each is a column of the index that the source keeps for the order.
const PATH_KEYS_MAX: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct RowOrder {
    /// The first keys of a row, which are values of its documents: those of `ORDER BY`, and then
    /// the other paths. The rest of its keys ascend.
    pub keys: Vec<OrderKey>,
    /// Whether the rows of documents that tie on those keys depend on no other document.
    pub follows_documents: bool,
    /// For distinct objects, the members that are their keys.
    pub members: Vec<Text>,
    /// For `DISTINCT` with `ORDER BY`: equal rows have equal sort keys.
    pub duplicates_tie: bool,
}

impl RowOrder {
    /// Also puts the keys of a `GROUP BY` in that order.
    pub(super) fn arrange(program: &mut Program, origins: &[Origin]) -> Self {
        let [select] = &mut program.stages[..] else { return Self::default() };
        let mut order = Self { keys: program.order.clone(), ..Self::default() };
        match select {
            Select { grouping: Some(grouping), distinct, .. } if !grouping.keys.is_empty() => {
                let others: Vec<_> =
                    grouping.keys.drain(..).filter(|key| !order.covers(key, origins)).collect();
                grouping.keys.extend(order.keys.iter().map(|key| key.expr.clone()));
                grouping.keys.extend(others);
                order.follows_documents = !*distinct;
            }
            Select { grouping: None, distinct: true, projection, .. } => {
                order.arrange_distinct(projection, origins);
            }
            _ => return Self::default(),
        }
        order
    }

    fn arrange_distinct(&mut self, projection: &Expr, origins: &[Origin]) {
        if !self.keys.is_empty() {
            let parts = match projection {
                Expr::Object(members) => members.iter().map(|(_, value)| value).collect(),
                whole => vec![whole],
            };
            let shown: Vec<_> = parts.into_iter().filter_map(|it| path_of(it, origins)).collect();
            let is_shown = |key: &ItemPath| shown.iter().any(|path| key.0.starts_with(&path.0));
            self.duplicates_tie = self.keys.iter().all(|it| it.stored_path().is_some_and(is_shown));
            return;
        }
        self.follows_documents = true;
        let Expr::Object(members) = projection else {
            self.covers(projection, origins);
            return;
        };
        let (leading, others): (Vec<_>, Vec<_>) = members.iter().partition(|(_, value)| {
            let known_keys = self.keys.len();
            self.covers(value, origins) && self.keys.len() > known_keys
        });
        self.members = leading.into_iter().chain(others).map(|(name, _)| name.clone()).collect();
    }

    /// Whether the value is one of the keys. A path becomes one if there is room.
    fn covers(&mut self, value: &Expr, origins: &[Origin]) -> bool {
        let Some(path) = path_of(value, origins).filter(|path| !path.0.is_empty()) else {
            return false;
        };
        let is_known = self.keys.iter().any(|key| key.stored_path() == Some(&path));
        let is_added = !is_known && self.keys.len() < PATH_KEYS_MAX;
        if is_added {
            let expr = Expr::Path(INPUT, path.0.clone());
            self.keys.push(OrderKey { expr, path: Some(path), computed: false, descending: false });
        }
        is_known || is_added
    }
}

fn path_of(value: &Expr, origins: &[Origin]) -> Option<ItemPath> {
    match Origin::of(value, origins) {
        Origin::Stored(path) if path.is_single_valued() => Some(path),
        _ => None,
    }
}
