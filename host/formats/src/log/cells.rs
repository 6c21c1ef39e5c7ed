//! Keeps what does not fit a row while that is held back, in slots that are used again.

use super::names::Names;
use motetrace_events::{Kind, Value};
use std::sync::Arc;

/// Values that are kept for the whole log: so many, and so long.
const MAX_WORDS: usize = 4096;
const MAX_WORD: usize = 64;

/// An argument, in half the room of a [`Value`].
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Bool(bool),
    Integer(i64),
    Float(f64),
    /// The number of a value that the log has had before.
    Word(u16),
    Other(Box<Value>),
}

impl Cell {
    pub const EMPTY: Self = Self::Word(0);
}

/// Roughly how many bytes it takes.
fn weight(value: &Value) -> usize {
    size_of::<Value>() + if let Value::Text(text) = value { text.len() } else { 0 }
}

fn weight_of_kind(kind: &Kind) -> usize {
    match kind {
        Kind::Text(text) => text.text.len(),
        Kind::Event(event) => event.values.iter().map(weight).sum(),
        _ => 0,
    }
}

pub struct Cells {
    /// How many each event has.
    pub width: usize,
    cells: Vec<Cell>,
    free: Vec<u32>,
    names: Names,
    words: Vec<Value>,
    kinds: Vec<Option<Kind>>,
    free_kinds: Vec<u32>,
    /// The bytes that are held outside the slots.
    pub weight: usize,
}

impl Cells {
    pub fn new() -> Self {
        let (cells, free, names, kinds, free_kinds) = Default::default();
        let words = vec![Value::Text("".into())];
        Self { width: 0, cells, free, names, words, kinds, free_kinds, weight: 0 }
    }

    /// The cell for some text, which `read` is asked about unless it is known.
    pub fn word(&mut self, text: &[u8], read: impl FnOnce() -> Value) -> Cell {
        if let Some(number) = self.names.get(text) {
            Cell::Word(number)
        } else if self.words.len() < MAX_WORDS && text.len() <= MAX_WORD {
            let number = self.words.len() as u16;
            self.names.insert(text, number);
            self.words.push(read());
            Cell::Word(number)
        } else {
            let value = read();
            self.weight += weight(&value);
            Cell::Other(Box::new(value))
        }
    }

    /// A slot whose cells are all to be set.
    #[inline]
    pub fn reserve(&mut self) -> u32 {
        if self.width == 0 {
            return 0;
        }
        self.free.pop().unwrap_or_else(|| {
            let slot = self.cells.len();
            self.cells.resize(slot + self.width, Cell::EMPTY);
            slot as u32
        })
    }

    #[inline]
    pub fn set(&mut self, slot: u32, index: usize, cell: Cell) {
        self.cells[slot as usize + index] = cell;
    }

    /// Moves a slot's cells into `values`, and frees it.
    #[inline]
    pub fn take(&mut self, slot: u32, values: &mut [Value]) {
        if self.width == 0 {
            return;
        }
        for (cell, value) in self.cells[slot as usize..].iter_mut().zip(values) {
            match (&mut *cell, value) {
                (Cell::Bool(new), Value::Bool(old)) => *old = *new,
                (Cell::Integer(new), Value::Integer(old)) => *old = (*new).into(),
                (Cell::Bool(new), value) => *value = Value::Bool(*new),
                (Cell::Integer(new), value) => *value = Value::Integer((*new).into()),
                (Cell::Float(new), value) => *value = Value::F64(*new),
                (Cell::Word(number), value) => match (&self.words[usize::from(*number)], value) {
                    (Value::Text(new), Value::Text(old)) if Arc::ptr_eq(new, old) => {}
                    (new, value) => *value = new.clone(),
                },
                (Cell::Other(new), value) => {
                    self.weight -= weight(new);
                    std::mem::swap(value, new);
                    *cell = Cell::EMPTY;
                }
            }
        }
        self.free.push(slot);
    }

    /// Keeps anything but an event of the usual shape.
    pub fn keep_kind(&mut self, kind: Kind) -> u32 {
        self.weight += weight_of_kind(&kind);
        let slot = self.free_kinds.pop().unwrap_or_else(|| {
            self.kinds.push(None);
            self.kinds.len() as u32 - 1
        });
        self.kinds[slot as usize] = Some(kind);
        slot
    }

    pub fn take_kind(&mut self, slot: u32) -> Option<Kind> {
        self.free_kinds.push(slot);
        self.kinds[slot as usize].take().inspect(|kind| self.weight -= weight_of_kind(kind))
    }
}
