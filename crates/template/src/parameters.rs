//! Checks a parameter's value against its declared type.

use serde_json::Value as Json;

use crate::error::{Result, invalid};
use crate::json::{items, member, members};
use crate::limits::Budget;
use crate::value::Value;

pub(crate) struct Types<'a> {
    /// A `$ref` is a JSON pointer into it.
    pub(crate) template: &'a Json,
    pub(crate) budget: &'a Budget,
}

impl Types<'_> {
    pub(crate) fn check(&self, declared: &Json, value: &Value) -> Result<()> {
        let is_nullable = member(declared, "nullable") == true;
        if value.is_unknown() || is_nullable && matches!(value, Value::Null) {
            return Ok(());
        }
        self.budget.nested(|| {
            target(self.template, declared).map_or(Ok(()), |target| self.check(target, value))?;
            check_own(declared, value)?;
            match value {
                Value::Object(object) => {
                    members(member(declared, "properties")).try_for_each(|(name, declared)| {
                        let value = object.get(name).unwrap_or(&Value::Null);
                        self.check(declared, value).map_err(|error| error.within(name))
                    })
                }
                Value::Array(_) => {
                    let declared = member(declared, "items");
                    value.as_array()?.iter().try_for_each(|item| self.check(declared, item))
                }
                _ => Ok(()),
            }
        })
    }
}

/// The name of the type of a template's parameter or output, as a deployment states it.
pub fn type_name(template: &Json, declared: &Json) -> &'static str {
    const NAMES: [&str; 7] =
        ["String", "SecureString", "Int", "Bool", "Array", "Object", "SecureObject"];
    let chain = std::iter::successors(Some(declared), |it| target(template, it));
    let name = chain.take(16).find_map(|it| member(it, "type").as_str()).unwrap_or_default();
    NAMES.into_iter().find(|it| it.eq_ignore_ascii_case(name)).unwrap_or("Object")
}

fn target<'a>(template: &'a Json, declared: &Json) -> Option<&'a Json> {
    template.pointer(member(declared, "$ref").as_str()?.strip_prefix('#')?)
}

fn check_own(declared: &Json, value: &Value) -> Result<()> {
    let kind = member(declared, "type").as_str().unwrap_or_default().to_ascii_lowercase();
    let (amount, [least, most]) = match kind.trim_start_matches("secure") {
        "string" => (value.as_text()?.chars().count() as i64, ["minLength", "maxLength"]),
        "array" => (value.as_array()?.len() as i64, ["minLength", "maxLength"]),
        "int" => (value.as_integer()?, ["minValue", "maxValue"]),
        "bool" => return value.as_bool().and_then(|_| check_allowed(declared, value)),
        "object" => return value.as_object().map(drop),
        _ => return Ok(()),
    };
    for (name, breaks) in [(least, i64::lt as fn(&i64, &i64) -> bool), (most, i64::gt)] {
        if let Some(bound) = member(declared, name).as_i64().filter(|it| breaks(&amount, it)) {
            return invalid(format!("its {name} is {bound}, and it has {amount}"));
        }
    }
    check_allowed(declared, value)
}

/// For an array the list is of the items that it may have. Case does not count.
fn check_allowed(declared: &Json, value: &Value) -> Result<()> {
    let allowed = member(declared, "allowedValues");
    if allowed.is_null() {
        return Ok(());
    }
    let key = |value: &Value| value.key().to_lowercase();
    let keys = items(allowed).iter().map(|it| Value::from_json(it).map(|it| key(&it)));
    let keys = keys.collect::<Result<std::collections::HashSet<_>>>()?;
    let is_allowed = |value: &Value| value.is_unknown() || keys.contains(&key(value));
    if is_allowed(value) || value.as_array().is_ok_and(|items| items.iter().all(is_allowed)) {
        return Ok(());
    }
    invalid(format!("it must be one of {allowed}"))
}
