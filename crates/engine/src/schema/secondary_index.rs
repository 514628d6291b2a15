//! The definition of a global secondary index, and the item that it makes of its source's.

use cosmolite_model::json::JsonView;
use cosmolite_model::{Document, Object, Rid, Text};
use cosmolite_sql::ItemPath;
use serde_json::{Value, json};

use crate::{Declaration, Error, Result};

#[derive(Clone, Debug)]
pub(crate) struct SecondaryIndex {
    pub(crate) source_id: String,
    /// A request may leave it out. A stored definition has it.
    pub(crate) source: Option<Rid>,
    query: String,
    /// `None` stands for every property.
    picked: Option<Vec<(Text, ItemPath)>>,
}

impl SecondaryIndex {
    pub(super) fn parse(container: &Value) -> Result<Option<Self>> {
        let given =
            Declaration::INDEX_MEMBERS.iter().map(|name| &container[name]).find(|it| !it.is_null());
        let Some(given) = given else { return Ok(None) };
        let text = |name| given[name].as_str().ok_or_else(|| Error::missing_property(name));
        let query = text("definition")?;
        Ok(Some(Self {
            source_id: text("sourceCollectionId")?.to_owned(),
            source: given["sourceCollectionRid"].as_str().and_then(Rid::parse),
            query: query.to_owned(),
            picked: cosmolite_sql::picked_properties(query)?,
        }))
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        (&self.source_id, &self.picked) == (&other.source_id, &other.picked)
    }

    /// Puts the definition into the container's document.
    pub(super) fn echo(&self, members: &mut Value, is_built: bool) {
        for name in Declaration::INDEX_MEMBERS {
            // The order must not depend on which name the request had.
            members.as_object_mut().map(|all| all.shift_remove(name));
            members[name] = json!({
                "sourceCollectionId": self.source_id,
                "sourceCollectionRid": self.source,
                "definition": self.query,
                "status": if is_built { "Active" } else { "InitialBuildAfterCreate" },
            });
        }
    }

    /// The JSON of the index's item. Its id is the rid of the source's, which no other item has.
    pub(crate) fn project(&self, item: &Document) -> String {
        use cosmolite_model::Value;
        let view = item.view();
        let value = |found: Option<JsonView<'_>>| found.map_or(Value::Null, JsonView::to_value);
        let picked: Vec<(Text, Value)> = match &self.picked {
            Some(all) => {
                all.iter().map(|(name, it)| (name.clone(), value(it.find(view)))).collect()
            }
            None => view.members().map(|it| (it.name().into(), it.value.to_value())).collect(),
        };
        let renamed = picked
            .into_iter()
            .map(|(name, it)| (if name == "id" { "_id".into() } else { name }, it));
        let id = ("id".into(), value(view.get("_rid")));
        Value::from([id].into_iter().chain(renamed).collect::<Object>()).to_string()
    }
}
