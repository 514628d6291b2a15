use std::fmt;
use std::sync::{Arc, LazyLock};

use memchr::memmem::FinderRev;

use crate::Value;
use crate::json::{self, Census, JsonError, JsonView, Outline};

/// A JSON object as shared, immutable, canonical text. Cloning copies none of the text.
#[derive(Clone, PartialEq, Eq)]
pub struct Document {
    text: Arc<str>,
    outline: Outline,
}

impl Document {
    /// The members that the service writes into every item, in the order it writes them.
    pub const SYSTEM_PROPERTIES: [&str; 5] = ["_rid", "_self", "_etag", "_attachments", "_ts"];

    pub(crate) fn new(text: &str, outline: Outline) -> Self {
        Self { text: text.into(), outline }
    }

    /// Checks untrusted text and keeps all of it.
    pub fn parse(text: &[u8]) -> Result<Self, JsonError> {
        json::canonicalize(text, |_| false, 0).map(|it| Self::new(&it.text, it.outline))
    }

    /// Takes back text that [`Self::as_str`] gave, without checking it again.
    pub fn from_stored(text: &str) -> Self {
        Self::new(text, Outline::of(text))
    }

    /// A copy with one more member at its end. The caller sees to it that the name is new.
    pub fn with_member(&self, name: &str, value: Value) -> Self {
        let member = Value::object([(name, value)]).to_string();
        let separator = if self.size_bytes() > "{}".len() { "," } else { "" };
        Self::from_stored(&[&self.text[..self.text.len() - 1], separator, &member[1..]].concat())
    }

    /// Of a stored resource, the text before its system properties, without a closing brace.
    pub fn user_members(&self) -> &str {
        // A quote inside a string is escaped, and no system property holds an object.
        static RID: LazyLock<FinderRev<'_>> = LazyLock::new(|| FinderRev::new(",\"_rid\":"));
        let noted = self.outline.start_of(&self.text, Self::SYSTEM_PROPERTIES[0]);
        &self.text[..noted.or_else(|| RID.rfind(&*self.text)).unwrap_or(self.text.len() - 1)]
    }

    /// Of a stored item, without its system properties.
    pub fn census(&self) -> Census {
        json::census(self.user_members())
    }

    /// The size without system properties, which charges follow.
    pub fn user_bytes(&self) -> usize {
        self.user_members().len() + 1
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn size_bytes(&self) -> usize {
        self.text.len()
    }

    pub fn view(&self) -> JsonView<'_> {
        JsonView::of_outlined(&self.text, &self.outline)
    }
}

/// Lets a reply body own the document rather than copy it.
impl AsRef<[u8]> for Document {
    fn as_ref(&self) -> &[u8] {
        self.text.as_bytes()
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
