//! Keeps rows in a file until the header is known.

use crate::cell::Cell;
use prost::Message;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

/// The cells that are not empty.
#[derive(Message)]
pub struct Row {
    #[prost(message, repeated, tag = "1")]
    entries: Vec<Entry>,
}

#[derive(Message)]
struct Entry {
    #[prost(uint32, tag = "1")]
    column: u32,
    #[prost(oneof = "Cell", tags = "2, 3, 4, 5, 6, 7")]
    cell: Option<Cell>,
}

impl Row {
    pub fn push(&mut self, column: usize, cell: Cell) {
        self.entries.push(Entry { column: column as u32, cell: Some(cell) });
    }

    /// Each with its column.
    pub fn cells(self) -> impl Iterator<Item = (usize, Cell)> {
        self.entries.into_iter().filter_map(|entry| Some((entry.column as usize, entry.cell?)))
    }
}

pub struct Spool {
    file: BufWriter<File>,
    count: u64,
}

impl Spool {
    pub fn new(file: File) -> Self {
        Self { file: BufWriter::with_capacity(64 * 1024, file), count: 0 }
    }

    pub fn push(&mut self, row: &Row) -> io::Result<()> {
        let bytes = row.encode_to_vec();
        let length = u32::try_from(bytes.len()).map_err(io::Error::other)?;
        self.count += 1;
        self.file.write_all(&length.to_le_bytes())?;
        self.file.write_all(&bytes)
    }

    pub fn rows(self) -> io::Result<impl Iterator<Item = io::Result<Row>>> {
        let mut file = self.file.into_inner()?;
        file.rewind()?;
        let (mut file, mut bytes) = (BufReader::with_capacity(64 * 1024, file), Vec::new());
        Ok((0..self.count).map(move |_| {
            let mut length = [0; 4];
            file.read_exact(&mut length)?;
            bytes.resize(u32::from_le_bytes(length) as usize, 0);
            file.read_exact(&mut bytes)?;
            Row::decode(&bytes[..]).map_err(io::Error::other)
        }))
    }
}
