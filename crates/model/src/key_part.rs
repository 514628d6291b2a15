use crate::{Object, Text, Value};

/// One level of a partition key.
#[derive(Clone, Debug, PartialEq)]
pub enum KeyPart {
    /// The item has no scalar at the key's path. This is not the same key as null.
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    String(Text),
}

impl From<&Value> for KeyPart {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(value) => Self::Bool(*value),
            // Adding zero turns -0 into 0, which is how a stored item spells it.
            Value::Number(number) => Self::Number(number.as_f64() + 0.0),
            Value::String(text) => Self::String(text.clone()),
            Value::Undefined | Value::Array(_) | Value::Object(_) => Self::Undefined,
        }
    }
}

/// As in the header, where `{}` stands for undefined.
impl From<&KeyPart> for Value {
    fn from(part: &KeyPart) -> Self {
        match part {
            KeyPart::Undefined => Object::default().into(),
            KeyPart::Null => Self::Null,
            KeyPart::Bool(value) => Self::Bool(*value),
            KeyPart::Number(number) => Self::from(*number),
            KeyPart::String(text) => Self::String(text.clone()),
        }
    }
}
