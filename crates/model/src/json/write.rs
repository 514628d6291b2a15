use std::fmt;

use crate::{Number, Value};

/// Appends canonical JSON. Undefined members and elements are left out.
///
/// What JSON cannot hold (an undefined root, NaN, an infinity) is written as JavaScript spells it,
/// so a caller that may meet those checks for them first.
pub fn write_value(value: &Value, out: &mut String) {
    write_value_with(value, Number::write, out);
}

/// As [`write_value`], with another spelling of numbers.
pub fn write_value_with(
    value: &Value,
    write_number: impl Fn(Number, &mut String) + Copy,
    out: &mut String,
) {
    match value {
        Value::Undefined => out.push_str("undefined"),
        Value::Null => out.push_str("null"),
        Value::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Value::Number(number) => write_number(*number, out),
        Value::String(text) => write_string(text, out),
        Value::Array(elements) => {
            out.push('[');
            for (index, element) in elements.iter().filter(|e| e.is_defined()).enumerate() {
                if index > 0 {
                    out.push(',');
                }
                write_value_with(element, write_number, out);
            }
            out.push(']');
        }
        Value::Object(members) => {
            out.push('{');
            let defined = members.iter().filter(|(_, value)| value.is_defined());
            for (index, (name, value)) in defined.enumerate() {
                if index > 0 {
                    out.push(',');
                }
                write_string(name, out);
                out.push(':');
                write_value_with(value, write_number, out);
            }
            out.push('}');
        }
    }
}

/// Appends a quoted string, escaping only what JSON requires.
pub fn write_string(text: &str, out: &mut String) {
    out.push('"');
    if needs_escapes(text) {
        text.chars().for_each(|character| write_escaped(character, out));
    } else {
        out.push_str(text);
    }
    out.push('"');
}

/// Has no early exit, so that it compiles to vector instructions.
pub(super) fn needs_escapes(text: &str) -> bool {
    text.bytes().fold(false, |found, byte| found | (byte < 0x20) | (byte == b'"') | (byte == b'\\'))
}

fn write_escaped(character: char, out: &mut String) {
    match character {
        '"' => out.push_str("\\\""),
        '\\' => out.push_str("\\\\"),
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        '\u{8}' => out.push_str("\\b"),
        '\u{c}' => out.push_str("\\f"),
        '\0'..' ' => out.push_str(&format!("\\u{:04x}", u32::from(character))),
        _ => out.push(character),
    }
}

/// Compact JSON, or `undefined`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        write_value(self, &mut text);
        f.write_str(&text)
    }
}
