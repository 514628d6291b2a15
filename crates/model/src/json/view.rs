use std::borrow::Cow;

use super::skip::{Census, Search, census, search_member, take_value};
use super::write::needs_escapes;
use super::{Outline, parse};
use crate::{Number, Value};

/// One value inside canonical JSON text, read in place.
///
/// Two views are equal when their text is, so objects with their members in another order differ.
#[derive(Clone, Copy, Debug)]
pub struct JsonView<'a> {
    text: &'a str,
    /// Only the root of a document has one.
    outline: Option<&'a Outline>,
}

impl PartialEq for JsonView<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for JsonView<'_> {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonKind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl<'a> JsonView<'a> {
    /// Takes text that Cosmolite has written itself, without checking it again.
    pub fn of_canonical(text: &'a str) -> Self {
        Self::of(text)
    }

    fn of(text: &'a str) -> Self {
        Self { text, outline: None }
    }

    pub(crate) fn of_outlined(object: &'a str, outline: &'a Outline) -> Self {
        Self { text: object, outline: Some(outline) }
    }

    /// The value's JSON text.
    pub fn text(self) -> &'a str {
        self.text
    }

    pub fn kind(self) -> JsonKind {
        match self.text.as_bytes().first() {
            Some(b'{') => JsonKind::Object,
            Some(b'[') => JsonKind::Array,
            Some(b'"') => JsonKind::String,
            Some(b't' | b'f') => JsonKind::Bool,
            Some(b'n') => JsonKind::Null,
            _ => JsonKind::Number,
        }
    }

    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let inner = self.text.strip_prefix('"')?.strip_suffix('"')?;
        if !inner.contains('\\') {
            return Some(Cow::Borrowed(inner));
        }
        let mut reader = jiter::Jiter::new(self.text.as_bytes());
        reader.next_str().ok().map(|text| Cow::Owned(text.to_owned()))
    }

    pub fn as_number(self) -> Option<Number> {
        Number::parse(self.text)
    }

    /// The members of an object; none for any other value.
    pub fn members(self) -> Members<'a> {
        Members { rest: self.inside('{'), ends: self.outline.map_or(&[], Outline::ends), at: 1 }
    }

    /// The elements of an array; none for any other value.
    pub fn elements(self) -> Elements<'a> {
        Elements(self.inside('['))
    }

    pub fn get(self, name: &str) -> Option<Self> {
        if needs_escapes(name) || self.kind() != JsonKind::Object {
            return self.members().find(|member| member.name() == name).map(|member| member.value);
        }
        let Some(outline) = self.outline else { return search(self.text, name) };
        outline
            .find(self.text, name)
            .map(Self::of)
            .or_else(|| search(outline.rest(self.text), name))
    }

    /// How many values there are inside it.
    pub fn census(self) -> Census {
        match self.kind() {
            JsonKind::Array | JsonKind::Object => census(self.text),
            _ => Census::default(),
        }
    }

    pub fn to_value(self) -> Value {
        match self.kind() {
            JsonKind::Null => Value::Null,
            JsonKind::Bool => Value::Bool(self.text == "true"),
            JsonKind::Number => self.as_number().map_or(Value::Undefined, Value::Number),
            JsonKind::String => self.as_str().as_deref().into(),
            JsonKind::Array | JsonKind::Object => parse(self.text.as_bytes()).unwrap_or_default(),
        }
    }

    fn inside(self, opening: char) -> &'a str {
        self.text.strip_prefix(opening).map_or("", |rest| &rest[..rest.len() - 1])
    }
}

/// `members` lie between one byte, such as an opening brace, and the closing brace.
fn search<'a>(members: &'a str, name: &str) -> Option<JsonView<'a>> {
    match search_member(members, name) {
        Search::Found(text) => Some(JsonView::of(text)),
        Search::Absent => None,
        Search::Undecided => {
            let mut walk = Members { rest: members.get(1..members.len() - 1)?, ends: &[], at: 0 };
            walk.find(|member| member.escaped_name() == name).map(|member| member.value)
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    quoted_name: &'a str,
    pub value: JsonView<'a>,
}

impl<'a> Member<'a> {
    pub fn name(&self) -> Cow<'a, str> {
        JsonView::of(self.quoted_name).as_str().unwrap_or_default()
    }

    /// The name as it stands between its quotes, which is cheaper to get and to compare.
    pub fn escaped_name(&self) -> &'a str {
        &self.quoted_name[1..self.quoted_name.len() - 1]
    }
}

#[derive(Clone, Debug)]
pub struct Members<'a> {
    rest: &'a str,
    /// Where the next members are known to end, and where `rest` starts, in the object's text.
    ends: &'a [u16],
    at: usize,
}

impl<'a> Iterator for Members<'a> {
    type Item = Member<'a>;

    #[inline]
    fn next(&mut self) -> Option<Member<'a>> {
        let quoted_name = take_value(&mut self.rest)?;
        let value = match self.ends.split_off_first() {
            Some(&end) => {
                let value_start = self.at + quoted_name.len() + 1;
                let (value, after) = self.rest.split_at(usize::from(end) - value_start);
                (self.rest, self.at) = (after.get(1..).unwrap_or(""), usize::from(end) + 1);
                value
            }
            None => take_value(&mut self.rest)?,
        };
        Some(Member { quoted_name, value: JsonView::of(value) })
    }
}

#[derive(Clone, Debug)]
pub struct Elements<'a>(&'a str);

impl<'a> Iterator for Elements<'a> {
    type Item = JsonView<'a>;

    #[inline]
    fn next(&mut self) -> Option<JsonView<'a>> {
        take_value(&mut self.0).map(JsonView::of)
    }
}
