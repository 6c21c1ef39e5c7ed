//! The table as Parquet: flat, every column optional, and compressed with Zstandard.

use super::columns::{Column, Type};
use crate::cell::Cell;
use crate::{Error, Sink};
use parquet::basic::{Compression, ConvertedType, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type as Schema;
use std::io;
use std::sync::Arc;

/// A row group is held in memory, and ends when it takes about this much.
const GROUP_BYTES: usize = 32 << 20;

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Self {
        Self::Output(match error {
            ParquetError::External(cause) => {
                cause.downcast().map_or_else(io::Error::other, |cause: Box<io::Error>| *cause)
            }
            other => io::Error::other(other),
        })
    }
}

/// The rows that are not yet written.
struct Group {
    /// For each column, the cells that it has and their rows.
    cells: Vec<Vec<(usize, Cell)>>,
    rows: usize,
    bytes: usize,
}

/// `summary` goes into the file's metadata.
pub fn write(
    output: Sink,
    columns: &[Column],
    rows: impl Iterator<Item = Result<Vec<(usize, Cell)>, Error>>,
    summary: &str,
) -> Result<(), Error> {
    let fields = columns.iter().map(|column| field(column).map(Arc::new));
    let schema =
        Schema::group_type_builder("motetrace").with_fields(fields.collect::<Result<_>>()?);
    let summary = KeyValue::new("motetrace.summary".into(), summary.to_owned());
    // An index of the pages would stay in memory until the end.
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(Default::default()))
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_key_value_metadata(Some(vec![summary]));
    let mut file =
        SerializedFileWriter::new(output, schema.build()?.into(), properties.build().into())?;
    let mut group = Group { cells: vec![Vec::new(); columns.len()], rows: 0, bytes: 0 };
    for row in rows {
        group.push(row?);
        if group.bytes >= GROUP_BYTES {
            group.write(&mut file, columns)?;
        }
    }
    if group.rows > 0 {
        group.write(&mut file, columns)?;
    }
    file.close()?;
    Ok(())
}

fn field(column: &Column) -> Result<Schema> {
    let of = |physical| Schema::primitive_type_builder(&column.name, physical);
    let field = match column.holds {
        Type::Bool => of(Physical::BOOLEAN),
        Type::Integer => of(Physical::INT64),
        Type::Unsigned => of(Physical::INT64).with_converted_type(ConvertedType::UINT_64),
        Type::Float => of(Physical::DOUBLE),
        Type::Bytes => of(Physical::BYTE_ARRAY),
        Type::Text => of(Physical::BYTE_ARRAY).with_logical_type(Some(LogicalType::String)),
    };
    field.with_repetition(Repetition::OPTIONAL).build()
}

impl Group {
    fn push(&mut self, row: Vec<(usize, Cell)>) {
        for (place, cell) in row {
            self.bytes += size_of::<(usize, Cell)>();
            self.bytes += match &cell {
                Cell::Text(text) => text.len(),
                Cell::Bytes(bytes) => bytes.len(),
                _ => 0,
            };
            self.cells[place].push((self.rows, cell));
        }
        self.rows += 1;
    }

    fn write(&mut self, file: &mut SerializedFileWriter<Sink>, columns: &[Column]) -> Result<()> {
        let (mut group, rows) = (file.next_row_group()?, self.rows);
        for (column, cells) in columns.iter().zip(&mut self.cells) {
            let Some(writer) = group.next_column()? else { break };
            let chunk = Chunk { writer, cells: std::mem::take(cells), rows };
            match column.holds {
                Type::Bool => chunk.write::<BoolType>(|cell| Some(cell == Cell::Bool(true))),
                Type::Integer | Type::Unsigned => chunk.write::<Int64Type>(|cell| match cell {
                    Cell::Integer(number) => Some(number),
                    Cell::Unsigned(number) => Some(number.cast_signed()),
                    _ => None,
                }),
                Type::Float => chunk.write::<DoubleType>(|cell| cell.float()),
                Type::Bytes | Type::Text => chunk.write::<ByteArrayType>(|cell| {
                    Some(ByteArray::from(match cell {
                        Cell::Bytes(bytes) if column.holds == Type::Bytes => bytes,
                        Cell::Text(text) => text.into_bytes(),
                        other => other.to_string().into_bytes(),
                    }))
                }),
            }?;
        }
        (self.rows, self.bytes) = (0, 0);
        group.close().map(drop)
    }
}

/// One column of a row group.
struct Chunk<'a> {
    writer: SerializedColumnWriter<'a>,
    cells: Vec<(usize, Cell)>,
    rows: usize,
}

impl Chunk<'_> {
    fn write<T: DataType>(mut self, convert: impl Fn(Cell) -> Option<T::T>) -> Result<()> {
        let (mut values, mut is_defined) = (Vec::new(), vec![0; self.rows]);
        for (row, value) in self.cells.into_iter().filter_map(|(at, it)| Some((at, convert(it)?))) {
            is_defined[row] = 1;
            values.push(value);
        }
        self.writer.typed::<T>().write_batch(&values, Some(&is_defined), None)?;
        self.writer.close()
    }
}
