//! What the table of request headers says of each one, and the macro that reads the table.

use std::borrow::Cow;

use super::RequestHeaders;
use crate::codec::rntbd::Token;

pub(crate) struct Header {
    /// A header's name is in lower case. A token that stands for no header has a capital.
    pub(crate) name: &'static str,
    pub(super) format: Format,
    pub(super) support: Support,
}

#[derive(Clone, Copy)]
pub(super) enum Support {
    /// The function keeps the value for the decoder.
    Honoured(for<'a> fn(&mut RequestHeaders<'a>, &'a str)),
    /// The answer is right without it, though its value is checked.
    Ignored,
    /// The request is refused, unless the header has the value that asks for nothing.
    Refused { feature: &'static str, unless: Option<&'static str> },
}

/// The values that a header may have, and how a token holds them.
#[derive(Clone, Copy)]
pub(super) enum Format {
    /// The table takes any value. Whoever reads the header may refuse it.
    Text,
    /// The header is text as above, and the token is a number.
    Digits,
    /// The header is text as above, and the token picks one of these.
    Choice(&'static [&'static str]),
    /// The value is one of these names in any case, or its index, which is what the token holds.
    /// An empty name marks an index that means nothing.
    Enum(&'static [&'static str]),
    Flag,
    /// The value is a whole number from zero to this.
    UpTo(u32),
}

const FLAG_NAMES: &[&str] = &["false", "true"];

impl Format {
    pub(super) fn admits(self, value: &str) -> bool {
        let is_among = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(value));
        match self {
            Self::Text | Self::Digits | Self::Choice(_) => true,
            Self::Flag => is_among(FLAG_NAMES),
            Self::Enum(names) => {
                is_among(names) || value.parse().is_ok_and(|index| pick(names, index).is_some())
            }
            Self::UpTo(max) => value.parse().is_ok_and(|number: u32| number <= max),
        }
    }
}

impl Header {
    pub(super) fn accepts(&self, value: &str) -> bool {
        match self.support {
            Support::Honoured(_) | Support::Ignored => self.format.admits(value),
            Support::Refused { unless, .. } => {
                unless.is_some_and(|harmless| harmless.eq_ignore_ascii_case(value))
            }
        }
    }

    /// Whether a value makes no difference at all, so that its token need not be translated.
    pub(crate) fn is_inert(&self) -> bool {
        matches!((self.support, self.format), (Support::Ignored, Format::Text))
    }

    /// The token's value as the header would have it, or `None` if it has no such value.
    pub(crate) fn value_of<'a>(&self, token: &'a Token) -> Option<Cow<'a, [u8]>> {
        let named = |names| Some(pick(names, token.integer()?)?.as_bytes().into());
        match self.format {
            Format::Text => Some(token.value().into()),
            Format::Digits | Format::UpTo(_) => {
                Some(token.integer()?.to_string().into_bytes().into())
            }
            Format::Flag => named(FLAG_NAMES),
            Format::Choice(names) | Format::Enum(names) => named(names),
        }
    }
}

fn pick(names: &[&'static str], index: i64) -> Option<&'static str> {
    names.get(usize::try_from(index).ok()?).copied().filter(|name| !name.is_empty())
}

/// Makes [`RequestHeaders`], [`Header::named`] and [`Header::of_token`] from the table.
macro_rules! request_headers {
    (
        honoured { $($field:ident: $name:literal $(| $token:literal)?, $format:expr;)* }
        framing { $($framing:literal | $framing_token:path;)* }
        ignored { $($ignored:literal $(| $ignored_token:literal)?, $ignored_format:expr;)* }
        refused { $(
            $refused:literal $(| $refused_token:literal)?, $refused_format:expr,
            $feature:literal, unless $unless:expr;
        )* }
    ) => {
        /// The headers that the server reads, found in one pass.
        #[derive(Default)]
        pub(crate) struct RequestHeaders<'a> {
            $(pub(crate) $field: Option<&'a str>,)*
            /// The first header that cannot be accepted, with its value.
            pub(super) objection: Option<(&'static Header, &'a str)>,
        }

        impl Header {
            #[inline]
            pub(crate) fn named(name: &str) -> Option<&'static Self> {
                Some(match name {
                    $($name => &const {
                        let support = Support::Honoured(|all, value| all.$field = Some(value));
                        Self { name: $name, format: $format, support }
                    },)*
                    $($framing => {
                        &Self { name: $framing, format: Text, support: Support::Ignored }
                    })*
                    $($ignored => &const {
                        Self { name: $ignored, format: $ignored_format, support: Support::Ignored }
                    },)*
                    $($refused => &const {
                        let support = Support::Refused { feature: $feature, unless: $unless };
                        Self { name: $refused, format: $refused_format, support }
                    },)*
                    _ => return None,
                })
            }

            pub(crate) fn of_token(id: u16) -> Option<&'static Self> {
                Self::named(match id {
                    $($($token => $name,)?)*
                    $($framing_token => $framing,)*
                    $($($ignored_token => $ignored,)?)*
                    $($($refused_token => $refused,)?)*
                    _ => return None,
                })
            }
        }
    };
}

pub(super) use request_headers;
