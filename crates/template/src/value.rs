//! What expressions evaluate to. A clone shares its parts, so each array and object knows the size
//! and depth that it would have as JSON, and none can be built past the limits.

use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::{Number, Value as Json};

use crate::error::{Error, Result, invalid};
use crate::limits::{self, NESTING_MAX};

const SLOT_BYTES: usize = size_of::<Value>();

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Null,
    Bool(bool),
    Integer(i64),
    Float(Number),
    Text(Rc<str>),
    Array(Rc<Array>),
    Object(Rc<Object>),
    /// It says what the value depends on, and why that cannot be had.
    Unknown(Rc<str>),
}

#[derive(Debug)]
pub(crate) struct Array {
    items: Vec<Value>,
    measure: Measure,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Object {
    /// The keys are the names in lower case.
    members: IndexMap<String, (Rc<str>, Value)>,
    /// The stand-in for a skipped resource has an unknown value under every other name.
    pub(crate) others: Option<Value>,
    measure: Measure,
}

#[derive(Clone, Copy, Debug, Default)]
struct Measure {
    bytes: usize,
    depth: usize,
}

impl Measure {
    fn add(&mut self, name: &str, child: &Value) -> Result<()> {
        self.bytes += SLOT_BYTES + name.len() + child.measure().bytes;
        self.depth = self.depth.max(child.measure().depth + 1);
        limits::check_value_bytes(self.bytes)?;
        limits::check(self.depth, NESTING_MAX, "levels of nesting")
    }
}

impl Object {
    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.members.get(&name.to_lowercase()).map(|(_, value)| value).or(self.others.as_ref())
    }

    pub(crate) fn insert(&mut self, name: &str, value: Value) -> Result<()> {
        let key = name.to_lowercase();
        if let Some((old_name, old)) = self.members.get(&key) {
            self.measure.bytes -= SLOT_BYTES + old_name.len() + old.measure().bytes;
        }
        self.measure.add(name, &value)?;
        self.members.insert(key, (name.into(), value));
        Ok(())
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.members.values().map(|(name, value)| (&**name, value))
    }
}

impl Value {
    pub(crate) fn array(items: impl IntoIterator<Item = Self>) -> Result<Self> {
        Self::try_array(items.into_iter().map(Ok))
    }

    pub(crate) fn try_array(items: impl IntoIterator<Item = Result<Self>>) -> Result<Self> {
        let mut measure = Measure::default();
        let measured = |item: Result<Self>| item.and_then(|it| measure.add("", &it).map(|()| it));
        let items = items.into_iter().map(measured).collect::<Result<_>>()?;
        Ok(Self::Array(Rc::new(Array { items, measure })))
    }

    pub(crate) fn object<'a>(members: impl IntoIterator<Item = (&'a str, Self)>) -> Result<Self> {
        let mut object = Object::default();
        members.into_iter().try_for_each(|(name, value)| object.insert(name, value))?;
        Ok(object.into())
    }

    pub(crate) fn unknown(cause: impl Into<Rc<str>>) -> Self {
        Self::Unknown(cause.into())
    }

    pub(crate) fn from_json(json: &Json) -> Result<Self> {
        Ok(match json {
            Json::Null => Self::Null,
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(it) => it.as_i64().map_or_else(|| Self::Float(it.clone()), Self::Integer),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::try_array(items.iter().map(Self::from_json))?,
            Json::Object(members) => {
                let mut object = Object::default();
                for (name, value) in members {
                    object.insert(name, Self::from_json(value)?)?;
                }
                object.into()
            }
        })
    }

    /// The error is the first unknown value in it.
    pub(crate) fn to_json(&self) -> Result<Json, Rc<str>> {
        Ok(match self {
            Self::Null => Json::Null,
            Self::Bool(value) => (*value).into(),
            Self::Integer(value) => (*value).into(),
            Self::Float(value) => value.clone().into(),
            Self::Text(text) => (**text).into(),
            Self::Array(array) => {
                array.items.iter().map(Self::to_json).collect::<Result<_, _>>()?
            }
            Self::Object(object) => {
                let members = object.iter().map(|(name, value)| Ok((name, value.to_json()?)));
                members.collect::<Result<_, Rc<str>>>()?
            }
            Self::Unknown(cause) => return Err(Rc::clone(cause)),
        })
    }

    /// Equal values have the same key, whatever the order and case of their members' names.
    pub(crate) fn key(&self) -> String {
        match self {
            Self::Array(array) => {
                format!("[{}]", array.items.iter().map(Self::key).collect::<Vec<_>>().join(","))
            }
            Self::Object(object) => {
                let members = object.members.iter();
                let mut members: Vec<_> =
                    members.map(|(name, (_, value))| format!("{name:?}:{}", value.key())).collect();
                members.sort();
                format!("{{{}}}", members.join(","))
            }
            scalar => format!("{scalar:?}"),
        }
    }

    /// The size as JSON, roughly.
    pub(crate) fn bytes(&self) -> usize {
        self.measure().bytes
    }

    /// The memory that it takes beside the parts that it shares.
    pub(crate) fn own_bytes(&self) -> usize {
        match self {
            Self::Array(array) => array.items.len() * SLOT_BYTES,
            Self::Object(it) => it.iter().map(|(name, _)| 4 * SLOT_BYTES + 2 * name.len()).sum(),
            _ => self.bytes(),
        }
    }

    fn measure(&self) -> Measure {
        match self {
            Self::Text(text) | Self::Unknown(text) => Measure { bytes: text.len(), depth: 0 },
            Self::Array(array) => array.measure,
            Self::Object(object) => object.measure,
            _ => Measure::default(),
        }
    }

    /// The member or the item that `index` names.
    pub(crate) fn at(&self, index: &Self) -> Option<Self> {
        match (self, index) {
            (unknown @ Self::Unknown(_), _) | (_, unknown @ Self::Unknown(_)) => Some(unknown),
            (Self::Object(object), Self::Text(name)) => object.get(name),
            (Self::Array(it), Self::Integer(index)) => it.items.get(usize::try_from(*index).ok()?),
            _ => None,
        }
        .cloned()
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_))
    }

    pub(crate) fn as_bool(&self) -> Result<bool> {
        if let Self::Bool(value) = self { Ok(*value) } else { self.mismatch("true or false") }
    }

    pub(crate) fn as_integer(&self) -> Result<i64> {
        if let Self::Integer(value) = self { Ok(*value) } else { self.mismatch("an integer") }
    }

    pub(crate) fn as_count(&self) -> Result<usize> {
        usize::try_from(self.as_integer()?).or_else(|_| self.mismatch("a count"))
    }

    pub(crate) fn as_text(&self) -> Result<&str> {
        if let Self::Text(text) = self { Ok(text) } else { self.mismatch("a string") }
    }

    pub(crate) fn as_array(&self) -> Result<&[Self]> {
        if let Self::Array(array) = self { Ok(&array.items) } else { self.mismatch("an array") }
    }

    pub(crate) fn as_object(&self) -> Result<&Object> {
        if let Self::Object(object) = self { Ok(object) } else { self.mismatch("an object") }
    }

    pub(crate) fn mismatch<T>(&self, expected: &str) -> Result<T> {
        match self {
            Self::Unknown(cause) => Err(needs(cause)),
            _ => invalid(format!("expected {expected}, and found {}", self.describe())),
        }
    }

    /// A string may be a secret, so a message does not quote it.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Null => "null".to_owned(),
            Self::Bool(value) => value.to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Float(value) => value.to_string(),
            Self::Text(_) => "a string".to_owned(),
            Self::Array(array) => format!("an array of {}", array.items.len()),
            Self::Object(_) => "an object".to_owned(),
            Self::Unknown(cause) => cause.to_string(),
        }
    }
}

/// The error for an unknown value in a place that must have a known one.
pub(crate) fn needs(cause: &str) -> Error {
    Error::Invalid(format!("it needs {cause}"))
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        Self::Object(Rc::new(object))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Integer(count as i64)
    }
}
