//! RecordIO: a segment, and then each row behind a record with its length and its CRC.

use bytes::{Buf, BufMut};

use super::{Row, RowError, Schema, read_schema_id, take, write_schema_id};

const SEGMENT: u32 = 2_147_473_648;
const RECORD: u32 = 2_147_473_649;
/// A segment that holds only its own length. A longer one adds a comment or a schema.
const SEGMENT_BYTES_MIN: u32 = 10;

/// The rows borrow from `stream`.
pub fn read<'a>(schema: &Schema, mut stream: &'a [u8]) -> Result<Vec<Row<'a>>, RowError> {
    if read_schema_id(&mut stream)? != SEGMENT {
        return Err(RowError::UnexpectedSchema);
    }
    skip_segment(&mut stream)?;
    let mut rows = Vec::new();
    while !stream.is_empty() {
        match read_schema_id(&mut stream)? {
            SEGMENT => skip_segment(&mut stream)?,
            RECORD => rows.push(Row::read(schema, read_record(&mut stream)?)?),
            _ => return Err(RowError::UnexpectedSchema),
        }
    }
    Ok(rows)
}

pub fn write<'a>(schema: &Schema, rows: impl IntoIterator<Item = Row<'a>>) -> Vec<u8> {
    let mut stream = Vec::new();
    write_schema_id(&mut stream, SEGMENT);
    // The bitmap says that the length is present.
    stream.put_u8(1);
    stream.put_u32_le(SEGMENT_BYTES_MIN);
    let mut bytes = Vec::new();
    for row in rows {
        bytes.clear();
        row.write(schema, &mut bytes);
        write_schema_id(&mut stream, RECORD);
        stream.put_u32_le(bytes.len() as u32);
        stream.put_u32_le(crc32fast::hash(&bytes));
        stream.put_slice(&bytes);
    }
    stream
}

fn skip_segment(stream: &mut &[u8]) -> Result<(), RowError> {
    let (_bitmap, length) = (stream.try_get_u8()?, stream.try_get_u32_le()?);
    let rest = length.checked_sub(SEGMENT_BYTES_MIN).ok_or(RowError::Truncated)?;
    take(stream, rest.into()).map(drop)
}

fn read_record<'a>(stream: &mut &'a [u8]) -> Result<&'a [u8], RowError> {
    let (length, crc) = (stream.try_get_u32_le()?, stream.try_get_u32_le()?);
    let row = take(stream, length.into())?;
    if crc32fast::hash(row) == crc { Ok(row) } else { Err(RowError::Corrupt) }
}
