//! Keeps what does not fit a row while that is held back, in slots that are used again.

use super::names::Names;
use super::points;
use motetrace_events::{Kind, Value};
use std::sync::Arc;

/// Values that are kept for the whole log: so many, and so long.
const MAX_WORDS: usize = 4096;
const MAX_WORD: usize = 64;

/// An argument, in half the room of a [`Value`]. Each variant is one whole word, so that a cell
/// travels in two registers: through the stack, it stalled the processor for a quarter of all time.
#[derive(Clone, Copy)]
pub enum Cell {
    /// One or zero.
    Bool(u64),
    Integer(i64),
    /// Its bits.
    Float(u64),
    /// The number of a value that the log has had before.
    Word(u64),
    /// The slot of any other value.
    Other(u64),
}

/// What a row of our own JSONL says of itself, where another log leaves that to us.
#[derive(Clone, Copy)]
pub struct Stated {
    pub has_time: bool,
    pub has_error: bool,
    pub late: bool,
    pub recovered: u32,
}

impl Stated {
    pub const USUAL: Self = Self { has_time: true, has_error: true, late: false, recovered: 0 };
}

struct Slots<T> {
    all: Vec<Option<T>>,
    free: Vec<u32>,
}

impl<T> Slots<T> {
    fn new() -> Self {
        Self { all: Vec::new(), free: Vec::new() }
    }

    fn keep(&mut self, content: T) -> u32 {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.all.push(None);
            self.all.len() as u32 - 1
        });
        self.all[slot as usize] = Some(content);
        slot
    }

    fn take(&mut self, slot: u32) -> Option<T> {
        self.free.push(slot);
        self.all[slot as usize].take()
    }
}

impl Cell {
    pub const EMPTY: Self = Self::Word(0);
}

/// Roughly how many bytes it takes.
fn weight(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::Text(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            _ => 0,
        }
}

fn weight_of_kind(kind: &Kind) -> usize {
    match kind {
        Kind::Text(text) => text.text.len() + text.location.as_ref().map_or(0, |it| it.0.len()),
        Kind::Event(event) => {
            points::weight(&event.point) + event.values.iter().map(weight).sum::<usize>()
        }
        Kind::Packet(packet) => packet.bytes.len(),
        Kind::Boot(boot) => size_of_val(&boot.causes[..]),
        Kind::Gap(_) => 0,
    }
}

pub struct Cells {
    /// How many each event has.
    pub width: usize,
    cells: Vec<Cell>,
    free: Vec<u32>,
    names: Names,
    words: Vec<Value>,
    values: Slots<Value>,
    kinds: Slots<(Kind, Stated)>,
    /// The bytes that are held outside the slots.
    pub weight: usize,
}

impl Cells {
    pub fn new() -> Self {
        let (cells, free, names) = Default::default();
        let (words, values, kinds) = (vec![Value::Text("".into())], Slots::new(), Slots::new());
        Self { width: 0, cells, free, names, words, values, kinds, weight: 0 }
    }

    /// The cell for some text, which `read` is asked about unless it is known.
    pub fn word(&mut self, text: &[u8], read: impl FnOnce() -> Value) -> Cell {
        if let Some(number) = self.names.get(text) {
            Cell::Word(number.into())
        } else if self.words.len() < MAX_WORDS && text.len() <= MAX_WORD {
            let number = self.words.len() as u16;
            self.names.insert(text, number);
            self.words.push(read());
            Cell::Word(number.into())
        } else {
            let value = read();
            self.weight += weight(&value);
            Cell::Other(self.values.keep(value).into())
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
            self.cells.extend(std::iter::repeat_n(Cell::EMPTY, self.width));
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
        for (index, value) in values.iter_mut().enumerate() {
            match (self.cells[slot as usize + index], value) {
                (Cell::Bool(new), Value::Bool(old)) => *old = new != 0,
                (Cell::Integer(new), Value::Integer(old)) => *old = new.into(),
                (cell, value) => self.replace(value, cell),
            }
        }
        self.free.push(slot);
    }

    /// The value of a cell that is in no slot.
    pub fn value(&mut self, cell: Cell) -> Value {
        let mut value = Value::Bool(false);
        self.replace(&mut value, cell);
        value
    }

    #[inline(never)]
    fn replace(&mut self, value: &mut Value, cell: Cell) {
        *value = match cell {
            Cell::Bool(truth) => Value::Bool(truth != 0),
            Cell::Integer(number) => Value::Integer(number.into()),
            Cell::Float(bits) => Value::F64(f64::from_bits(bits)),
            Cell::Word(number) => match (&self.words[number as usize], &*value) {
                (Value::Text(new), Value::Text(old)) if Arc::ptr_eq(new, old) => return,
                (new, _) => new.clone(),
            },
            Cell::Other(slot) => {
                let Some(new) = self.values.take(slot as u32) else { return };
                self.weight -= weight(&new);
                new
            }
        };
    }

    /// Keeps anything but an event of the usual shape.
    pub fn keep_kind(&mut self, kind: Kind, stated: Stated) -> u32 {
        self.weight += weight_of_kind(&kind);
        self.kinds.keep((kind, stated))
    }

    pub fn take_kind(&mut self, slot: u32) -> Option<(Kind, Stated)> {
        self.kinds.take(slot).inspect(|(kind, _)| self.weight -= weight_of_kind(kind))
    }
}
