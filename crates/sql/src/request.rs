//! The body of a query request.

use std::collections::BTreeMap;

use cosmolite_model::{Object, Rid, Text, Value, json};

use crate::error::{QueryError, Result};
use crate::sort_hash;
use crate::syntax::parameter_len;

/// What a client asks: `{"query": ..., "parameters": [...], "resumeFilter": {...}}`.
#[derive(Clone, Debug, Default)]
pub struct QuerySpec {
    pub text: String,
    /// Names include their `@`.
    pub parameters: BTreeMap<Text, Value>,
    pub(crate) resume_filter: Option<ResumeFilter>,
}

/// Where the .NET and Rust SDKs want an `ORDER BY` to start.
#[derive(Clone, Debug)]
pub(crate) struct ResumeFilter {
    /// As `sort_hash` makes them.
    pub keys: Vec<Value>,
    /// The same for groups, among which all arrays tie, and so do all objects.
    pub group_keys: Vec<Value>,
    /// The first document wanted among those with these keys.
    pub number: Option<u64>,
    pub exclude: bool,
}

impl QuerySpec {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn parse(body: &[u8]) -> Result<Self> {
        let body = json::parse(body).map_err(|error| {
            QueryError::refused(format!("The query request is not valid JSON: {error}."))
        })?;
        Self::from_value(&body)
    }

    pub fn from_value(body: &Value) -> Result<Self> {
        let member = |name| body.get(name).filter(|value| **value != Value::Null);
        let text = member("query").and_then(Value::as_str).ok_or_else(|| {
            QueryError::refused("The query request must be an object with a 'query' string.")
        })?;
        Ok(Self {
            text: text.to_owned(),
            parameters: member("parameters").map(parameters).transpose()?.unwrap_or_default(),
            resume_filter: member("resumeFilter").map(ResumeFilter::from_value).transpose()?,
        })
    }
}

fn parameters(listed: &Value) -> Result<BTreeMap<Text, Value>> {
    let listed = listed
        .as_array()
        .ok_or_else(|| QueryError::refused("The query's 'parameters' must be an array."))?;
    let mut parameters = BTreeMap::new();
    for parameter in listed {
        let name = parameter.get("name").and_then(Value::as_str).unwrap_or_default();
        if parameter_len(name) != Some(name.len()) {
            return Err(QueryError::refused(format!(
                "Invalid query. Specified parameter name '{name}' is invalid. Parameter names \
                 should be in the format of symbol '@' followed by a valid identifier. E.g. @param1"
            )));
        }
        let value = parameter.get("value").cloned().unwrap_or_default();
        if parameters.insert(name.into(), value).is_some() {
            return Err(QueryError::refused(format!(
                "Invalid query. Specified duplicate parameter name '{name}'."
            )));
        }
    }
    Ok(parameters)
}

impl ResumeFilter {
    fn from_value(filter: &Value) -> Result<Self> {
        let keys = filter.get("value").and_then(Value::as_array).ok_or_else(Self::invalid)?;
        let number = |rid| Rid::parse(rid).map(Rid::number).ok_or_else(Self::invalid);
        Ok(Self {
            keys: keys.iter().map(Self::key).collect::<Option<_>>().ok_or_else(Self::invalid)?,
            group_keys: keys.iter().map(Self::group_key).collect(),
            number: filter.get("rid").and_then(Value::as_str).map(number).transpose()?,
            exclude: filter.get("exclude") == Some(&Value::Bool(true)),
        })
    }

    /// `[]` stands for undefined, and an object for the hash of an array or an object.
    fn key(sent: &Value) -> Option<Value> {
        let half = |name| Some(sent.get(name)?.as_i64()? as u64);
        Some(match Self::group_key(sent) {
            kind @ (Value::Array(_) | Value::Object(_)) => {
                let hash = sort_hash::join(half("low")?, half("high")?);
                sort_hash::hashed(kind.as_object().is_some(), hash)
            }
            scalar => scalar,
        })
    }

    fn group_key(sent: &Value) -> Value {
        match (sent, sent.get("type").and_then(Value::as_str)) {
            (Value::Array(_), _) => Value::Undefined,
            (Value::Object(_), Some("array")) => Vec::new().into(),
            (Value::Object(_), _) => Object::default().into(),
            (scalar, _) => scalar.clone(),
        }
    }

    pub(crate) fn invalid() -> QueryError {
        QueryError::refused("The resume filter must hold one value for each ORDER BY item.")
    }
}
