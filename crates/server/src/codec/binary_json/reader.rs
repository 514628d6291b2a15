use super::{BinaryJsonError, Result};

/// A position in a body. Every read is checked against the body's end.
pub(super) struct Reader<'a> {
    body: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(body: &'a [u8], position: usize) -> Self {
        Self { body, position }
    }

    /// Another reader of the same body.
    pub(super) fn at(&self, position: usize) -> Self {
        Self::new(self.body, position)
    }

    pub(super) fn position(&self) -> usize {
        self.position
    }

    pub(super) fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        let bytes = self.body.get(self.position..).and_then(|rest| rest.get(..count));
        let bytes = bytes.ok_or(BinaryJsonError::Truncated)?;
        self.position += count;
        Ok(bytes)
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.bytes(N)?.try_into().map_err(|_| BinaryJsonError::Truncated)
    }

    pub(super) fn byte(&mut self) -> Result<u8> {
        self.array().map(|[byte]| byte)
    }

    /// A length, count or offset of one to four bytes.
    pub(super) fn length(&mut self, width: usize) -> Result<usize> {
        Ok(self.bytes(width)?.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte)))
    }
}
