use std::cmp::Ordering;
use std::sync::Arc;

use crate::Number;

/// A string that is cheap to clone and, when short, needs no allocation.
pub type Text = smol_str::SmolStr;

/// The members of an object, in the order they were written.
pub type Object = indexmap::IndexMap<Text, Value, foldhash::fast::RandomState>;

/// A JSON value or `Undefined`, as queries compute with. Cloning is cheap.
///
/// Equality is deep and ignores the order of members. The order is the service's order of types;
/// it is total, with arrays and objects in an arbitrary but stable order among their own kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Value {
    #[default]
    Undefined,
    Null,
    Bool(bool),
    Number(Number),
    String(Text),
    Array(Arc<Vec<Value>>),
    Object(Arc<Object>),
}

impl Value {
    pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        members.into_iter().map(|(name, value)| (name.into(), value)).collect::<Object>().into()
    }

    pub fn is_defined(&self) -> bool {
        !matches!(self, Self::Undefined)
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    pub fn as_number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn as_f64(&self) -> Option<f64> {
        self.as_number().map(Number::as_f64)
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.as_i64()
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Value]> {
        if let Self::Array(elements) = self { Some(elements) } else { None }
    }

    pub fn as_object(&self) -> Option<&Object> {
        if let Self::Object(members) = self { Some(members) } else { None }
    }

    /// The member of that name, if this is an object and has it.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.as_object()?.get(name)
    }

    /// The position of this value's type in the order of types.
    pub fn type_rank(&self) -> u8 {
        match self {
            Self::Undefined => 0,
            Self::Null => 1,
            Self::Bool(_) => 2,
            Self::Number(_) => 3,
            Self::String(_) => 4,
            Self::Array(_) => 5,
            Self::Object(_) => 6,
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(left), Self::Bool(right)) => left.cmp(right),
            (Self::Number(left), Self::Number(right)) => left.cmp(right),
            (Self::String(left), Self::String(right)) => left.cmp(right),
            (Self::Array(left), Self::Array(right)) => left.cmp(right),
            // By size first, so that a large object is not sorted to be held against each small one.
            (Self::Object(left), Self::Object(right)) => {
                left.len().cmp(&right.len()).then_with(|| by_name(left).cmp(&by_name(right)))
            }
            _ => self.type_rank().cmp(&other.type_rank()),
        }
    }
}

fn by_name(object: &Object) -> Vec<(&Text, &Value)> {
    let mut members: Vec<_> = object.iter().collect();
    members.sort_unstable_by_key(|(name, _)| *name);
    members
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Number(Number::Int(value))
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Number(Number::Float(value))
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        Self::String(value.into())
    }
}

impl From<String> for Value {
    fn from(value: String) -> Self {
        Self::String(value.into())
    }
}

impl From<Vec<Value>> for Value {
    fn from(elements: Vec<Value>) -> Self {
        Self::Array(Arc::new(elements))
    }
}

impl From<Object> for Value {
    fn from(members: Object) -> Self {
        Self::Object(Arc::new(members))
    }
}

/// `None` is `Undefined`, which is what an operator gives for an operand of the wrong type.
impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Undefined, Into::into)
    }
}

#[cfg(test)]
mod tests {
    use crate::Value;
    use crate::json::parse;

    #[test]
    fn values_follow_the_order_of_types() {
        let listed = parse(br#"[null, false, true, -1, 2.5, "", "a", [], [1], {}]"#).unwrap();
        let values = listed.as_array().unwrap();
        assert!(values.is_sorted_by(|left, right| left < right));
        assert!(Value::Undefined < values[0]);
    }

    #[test]
    fn objects_ignore_the_order_of_members() {
        let left = parse(br#"{"a":1,"b":[2]}"#).unwrap();
        let right = parse(br#"{"b":[2.0],"a":1}"#).unwrap();
        assert_eq!(left, right);
        assert!(left.cmp(&right).is_eq());
    }
}
