//! The part of a frame that comes before its body, which requests and replies share.

use bytes::{Buf, BufMut, TryGetError};
use smallvec::SmallVec;

/// A head has at least its length, its code and its activity id.
pub(crate) const HEAD_BYTES_MIN: usize = 24;
pub(crate) const HEAD_BYTES_MAX: usize = 256 * 1024;
/// This is about twice as many as the protocol defines.
const TOKENS_MAX: usize = 512;

/// After any of these, the next frame cannot be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FrameError {
    #[error("a frame's head has {0} bytes, but must have {HEAD_BYTES_MIN} to {HEAD_BYTES_MAX}")]
    HeadLength(usize),
    #[error("a frame announces a body of {0} bytes")]
    BodyLength(usize),
    #[error("a token runs past the end of its frame")]
    Truncated,
    #[error("a token has the unknown type {0:#04x}")]
    UnknownKind(u8),
    #[error("a frame has more than {TOKENS_MAX} tokens")]
    TooManyTokens,
    #[error("a request lacks the token {0}")]
    Missing(&'static str),
}

impl From<TryGetError> for FrameError {
    fn from(_: TryGetError) -> Self {
        Self::Truncated
    }
}

/// The type of a token, by the protocol's names: a `Long` has 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Byte,
    UShort,
    ULong,
    Long,
    ULongLong,
    LongLong,
    Guid,
    SmallString,
    String,
    ULongString,
    SmallBytes,
    Bytes,
    ULongBytes,
    Float,
    Double,
}

pub(crate) enum Layout {
    /// The value has so many bytes.
    Fixed(usize),
    /// A length of so many bytes comes before the value.
    Counted(usize),
}

impl Kind {
    /// The kinds are in the order of their codes.
    pub(crate) const ALL: [Self; 15] = {
        use Kind::*;
        #[rustfmt::skip]
        let all = [
            Byte, UShort, ULong, Long, ULongLong, LongLong, Guid, SmallString, String, ULongString,
            SmallBytes, Bytes, ULongBytes, Float, Double,
        ];
        all
    };

    pub(crate) fn layout(self) -> Layout {
        match self {
            Self::Byte => Layout::Fixed(1),
            Self::UShort => Layout::Fixed(2),
            Self::ULong | Self::Long | Self::Float => Layout::Fixed(4),
            Self::ULongLong | Self::LongLong | Self::Double => Layout::Fixed(8),
            Self::Guid => Layout::Fixed(16),
            Self::SmallString | Self::SmallBytes => Layout::Counted(1),
            Self::String | Self::Bytes => Layout::Counted(2),
            Self::ULongString | Self::ULongBytes => Layout::Counted(4),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    id: u16,
    kind: Kind,
    /// The value fits the layout of `kind`.
    value: SmallVec<[u8; 32]>,
}

impl Token {
    /// `None` if a token of that kind cannot hold so many bytes.
    pub fn new(id: u16, kind: Kind, value: &[u8]) -> Option<Self> {
        let fits = match kind.layout() {
            Layout::Fixed(width) => value.len() == width,
            Layout::Counted(width) => (value.len() as u64) < 1 << (8 * width),
        };
        fits.then(|| Self { id, kind, value: value.into() })
    }

    pub(crate) fn byte(id: u16, value: u8) -> Self {
        Self { id, kind: Kind::Byte, value: [value][..].into() }
    }

    pub(crate) fn ulong(id: u16, value: u32) -> Self {
        Self { id, kind: Kind::ULong, value: value.to_le_bytes()[..].into() }
    }

    pub(crate) fn long_long(id: u16, value: i64) -> Self {
        Self { id, kind: Kind::LongLong, value: value.to_le_bytes()[..].into() }
    }

    pub fn id(&self) -> u16 {
        self.id
    }

    pub fn value(&self) -> &[u8] {
        &self.value
    }

    /// A `ULong` counts as signed, which is how clients send a page size of -1.
    pub fn integer(&self) -> Option<i64> {
        let mut value = self.value();
        match self.kind {
            Kind::Byte => Some(value.get_u8().into()),
            Kind::UShort => Some(value.get_u16_le().into()),
            Kind::ULong | Kind::Long => Some(value.get_i32_le().into()),
            Kind::ULongLong | Kind::LongLong => Some(value.get_i64_le()),
            _ => None,
        }
    }

    fn read(input: &mut &[u8]) -> Result<Self, FrameError> {
        let (id, code) = (input.try_get_u16_le()?, input.try_get_u8()?);
        let kind = *Kind::ALL.get(usize::from(code)).ok_or(FrameError::UnknownKind(code))?;
        let length = match kind.layout() {
            Layout::Fixed(width) => width,
            Layout::Counted(width) => input.try_get_uint_le(width)? as usize,
        };
        let value = input.split_off(..length).ok_or(FrameError::Truncated)?;
        Ok(Self { id, kind, value: value.into() })
    }

    fn write(&self, out: &mut Vec<u8>) {
        out.put_u16_le(self.id);
        out.put_u8(self.kind as u8);
        if let Layout::Counted(width) = self.kind.layout() {
            out.put_uint_le(self.value.len() as u64, width);
        }
        out.put_slice(&self.value);
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    /// A reply's status. A request has its resource type in the low half, and its operation in the
    /// high half.
    pub code: u32,
    /// A GUID whose first three groups are little-endian.
    pub activity_id: [u8; 16],
    pub tokens: Vec<Token>,
}

impl Head {
    /// `input` is a whole head, without the four bytes of its length.
    pub fn parse(mut input: &[u8]) -> Result<Self, FrameError> {
        let (code, activity_id) = (input.try_get_u32_le()?, input.try_get_u128()?.to_be_bytes());
        let mut tokens = Vec::with_capacity(20);
        while !input.is_empty() {
            if tokens.len() == TOKENS_MAX {
                return Err(FrameError::TooManyTokens);
            }
            tokens.push(Token::read(&mut input)?);
        }
        Ok(Self { code, activity_id, tokens })
    }

    /// The whole frame. The caller's tokens say whether `body` is empty.
    pub fn to_frame(&self, body: &[u8]) -> Vec<u8> {
        let mut out = self.to_frame_start(body.len());
        out.put_slice(body);
        out
    }

    /// Writes all that comes before a body of so many bytes.
    pub(crate) fn to_frame_start(&self, body_bytes: usize) -> Vec<u8> {
        let mut out = Vec::with_capacity(512);
        out.put_u32_le(0);
        out.put_u32_le(self.code);
        out.put_slice(&self.activity_id);
        self.tokens.iter().for_each(|token| token.write(&mut out));
        let length = out.len() as u32;
        out[..4].copy_from_slice(&length.to_le_bytes());
        if body_bytes > 0 {
            out.put_u32_le(body_bytes as u32);
        }
        out
    }

    pub fn token(&self, id: u16) -> Option<&Token> {
        self.tokens.iter().find(|token| token.id == id)
    }

    pub fn integer(&self, id: u16) -> Option<i64> {
        self.token(id)?.integer()
    }

    pub fn text(&self, id: u16) -> Option<&str> {
        str::from_utf8(self.token(id)?.value()).ok()
    }
}
