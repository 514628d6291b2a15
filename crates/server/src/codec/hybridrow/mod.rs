//! HybridRow, the binary format in which the .NET SDK sends a batch and reads its results. A body
//! is a RecordIO stream of rows; the items inside the rows stay JSON.
//!
//! Only as much of the format is here as batches use. Nothing in this module does I/O.

mod records;
mod row;
#[cfg(test)]
mod tests;

use bytes::{Buf, TryGetError};

pub use self::records::{read, write};
pub use self::row::{Row, Scalar, Schema};

/// The first byte of every segment, record and row.
const VERSION: u8 = 0x81;

/// Its columns are named in `protocol::batch`.
pub const OPERATION: Schema = Schema { id: 2_145_473_648, variable: 5, sparse: 5 };
pub const RESULT: Schema = Schema { id: 2_145_473_649, variable: 2, sparse: 2 };

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RowError {
    #[error("a HybridRow value runs past the end of its row or stream")]
    Truncated,
    #[error("a HybridRow segment, record or row has an unexpected version or schema")]
    UnexpectedSchema,
    #[error("a HybridRow record fails its CRC")]
    Corrupt,
    #[error("a HybridRow field has the unexpected type {0:#04x}")]
    UnexpectedType(u8),
    #[error("a HybridRow number has more than ten bytes")]
    LongNumber,
}

impl From<TryGetError> for RowError {
    fn from(_: TryGetError) -> Self {
        Self::Truncated
    }
}

/// No JSON text starts with this byte.
pub fn is_stream(body: &[u8]) -> bool {
    body.first() == Some(&VERSION)
}

/// Reads a version and a schema id.
fn read_schema_id(input: &mut &[u8]) -> Result<u32, RowError> {
    let (version, id) = (input.try_get_u8()?, input.try_get_u32_le()?);
    if version == VERSION { Ok(id) } else { Err(RowError::UnexpectedSchema) }
}

fn write_schema_id(out: &mut Vec<u8>, id: u32) {
    out.push(VERSION);
    out.extend(id.to_le_bytes());
}

fn take<'a>(input: &mut &'a [u8], count: u64) -> Result<&'a [u8], RowError> {
    let bytes = usize::try_from(count).ok().and_then(|count| input.split_off(..count));
    bytes.ok_or(RowError::Truncated)
}
