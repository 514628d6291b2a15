//! One row: a bitmap of the columns that are present, the fixed columns, the variable ones, and
//! then sparse fields that each carry a type and a column number.

use bytes::{Buf, BufMut};

use super::{RowError, read_schema_id, take, write_schema_id};

/// Both schemas start with so many 32-bit integers.
const FIXED: usize = 2;
/// The most variable or sparse columns that a schema has.
const COLUMNS_MAX: usize = 5;

const FALSE: u8 = 0x02;
const TRUE: u8 = 0x03;
const I32: u8 = 0x07;
const U32: u8 = 0x0B;
const F64: u8 = 0x10;
const UTF8: u8 = 0x14;

/// How many columns of each sort a row has.
#[derive(Clone, Copy, Debug)]
pub struct Schema {
    pub(super) id: u32,
    pub(super) variable: usize,
    pub(super) sparse: usize,
}

impl Schema {
    /// Columns are numbered from 1, in the order fixed, variable, sparse.
    fn first_sparse(&self) -> u64 {
        (1 + FIXED + self.variable) as u64
    }
}

/// The columns of each sort, in the schema's order. Those that the schema lacks are `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row<'a> {
    pub fixed: [Option<i32>; FIXED],
    pub variable: [Option<&'a [u8]>; COLUMNS_MAX],
    pub sparse: [Option<Scalar<'a>>; COLUMNS_MAX],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<'a> {
    Bool(bool),
    I32(i32),
    U32(u32),
    F64(f64),
    Utf8(&'a [u8]),
}

impl<'a> Row<'a> {
    pub(super) fn read(schema: &Schema, mut input: &'a [u8]) -> Result<Self, RowError> {
        if read_schema_id(&mut input)? != schema.id {
            return Err(RowError::UnexpectedSchema);
        }
        let bitmap = input.try_get_u8()?;
        let is_present = |column: usize| bitmap >> column & 1 == 1;
        let mut row = Self::default();
        for (index, column) in row.fixed.iter_mut().enumerate() {
            *column = is_present(index).then_some(input.try_get_i32_le()?);
        }
        for (index, column) in row.variable[..schema.variable].iter_mut().enumerate() {
            *column = is_present(FIXED + index).then(|| read_counted(&mut input)).transpose()?;
        }
        while !input.is_empty() {
            row.read_sparse(schema, &mut input)?;
        }
        Ok(row)
    }

    /// Skips a field that is no sparse column.
    fn read_sparse(&mut self, schema: &Schema, input: &mut &'a [u8]) -> Result<(), RowError> {
        let (code, number) = (input.try_get_u8()?, read_varuint(input)?);
        let index = number.checked_sub(schema.first_sparse());
        // A number past the last column is the length of a name that follows.
        let name_bytes = index.and_then(|index| index.checked_sub(schema.sparse as u64));
        take(input, name_bytes.unwrap_or(0))?;
        let value = read_scalar(code, input)?;
        if let (Some(index), None) = (index, name_bytes) {
            self.sparse[index as usize] = value;
        }
        Ok(())
    }

    pub(super) fn write(&self, schema: &Schema, out: &mut Vec<u8>) {
        let variable = &self.variable[..schema.variable];
        let present =
            self.fixed.iter().map(Option::is_some).chain(variable.iter().map(Option::is_some));
        write_schema_id(out, schema.id);
        out.put_u8(present.rev().fold(0, |bitmap, bit| bitmap << 1 | u8::from(bit)));
        self.fixed.iter().for_each(|column| out.put_i32_le(column.unwrap_or(0)));
        variable.iter().flatten().for_each(|bytes| write_counted(out, bytes));
        for (number, column) in (schema.first_sparse()..).zip(&self.sparse[..schema.sparse]) {
            if let Some(value) = column {
                write_field(out, number, *value);
            }
        }
    }
}

/// `None` for null, and for a type that no column has.
fn read_scalar<'a>(code: u8, input: &mut &'a [u8]) -> Result<Option<Scalar<'a>>, RowError> {
    let skipped_bytes = match code {
        FALSE | TRUE => return Ok(Some(Scalar::Bool(code == TRUE))),
        I32 => return Ok(Some(Scalar::I32(input.try_get_i32_le()?))),
        U32 => return Ok(Some(Scalar::U32(input.try_get_u32_le()?))),
        F64 => return Ok(Some(Scalar::F64(input.try_get_f64_le()?))),
        UTF8 => return Ok(Some(Scalar::Utf8(read_counted(input)?))),
        // Integers of variable length.
        0x0D | 0x0E => return read_varuint(input).map(|_| None),
        // Binary.
        0x15 => read_varuint(input)?,
        0x01 => 0,
        0x05 | 0x09 => 1,
        0x06 | 0x0A => 2,
        0x0F => 4,
        0x08 | 0x0C | 0x12 | 0x17 => 8,
        0x18 => 12,
        0x11 | 0x13 | 0x16 => 16,
        _ => return Err(RowError::UnexpectedType(code)),
    };
    take(input, skipped_bytes).map(|_| None)
}

fn write_field(out: &mut Vec<u8>, number: u64, value: Scalar<'_>) {
    out.put_u8(match value {
        Scalar::Bool(false) => FALSE,
        Scalar::Bool(true) => TRUE,
        Scalar::I32(_) => I32,
        Scalar::U32(_) => U32,
        Scalar::F64(_) => F64,
        Scalar::Utf8(_) => UTF8,
    });
    write_varuint(out, number);
    match value {
        Scalar::Bool(_) => {}
        Scalar::I32(value) => out.put_i32_le(value),
        Scalar::U32(value) => out.put_u32_le(value),
        Scalar::F64(value) => out.put_f64_le(value),
        Scalar::Utf8(bytes) => write_counted(out, bytes),
    }
}

fn read_counted<'a>(input: &mut &'a [u8]) -> Result<&'a [u8], RowError> {
    let count = read_varuint(input)?;
    take(input, count)
}

fn write_counted(out: &mut Vec<u8>, bytes: &[u8]) {
    write_varuint(out, bytes.len() as u64);
    out.put_slice(bytes);
}

/// LEB128: seven bits a byte, lowest first.
fn read_varuint(input: &mut &[u8]) -> Result<u64, RowError> {
    let mut value = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = input.try_get_u8()?;
        value |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(RowError::LongNumber)
}

fn write_varuint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.put_u8(value as u8 | 0x80);
        value >>= 7;
    }
    out.put_u8(value as u8);
}
