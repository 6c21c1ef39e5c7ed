//! C's types as avr-gcc has them: `int` and pointers take 16 bits, and nothing is padded.

use std::rc::Rc;

/// The values of an integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    /// 1, 2, 4 or 8.
    pub bytes: u8,
    /// Whether it has negative values.
    pub is_signed: bool,
}

impl Integer {
    /// `int`.
    pub(crate) const INT: Self = Self { bytes: 2, is_signed: true };
    /// `size_t`, and any pointer.
    pub(crate) const ADDRESS: Self = Self { bytes: 2, is_signed: false };
    /// `uint8_t`.
    pub(crate) const BYTE: Self = Self { bytes: 1, is_signed: false };
    /// Holds any value, and any product of an index and a size.
    pub(crate) const WIDE: Self = Self { bytes: 8, is_signed: true };

    /// What a conversion to this type leaves. The upper half of `uint64_t` is negative here.
    pub fn wrap(self, value: i64) -> i64 {
        let unused = 64 - 8 * u32::from(self.bytes);
        match self.is_signed {
            true => value << unused >> unused,
            false => ((value as u64) << unused >> unused) as i64,
        }
    }

    pub(crate) fn promoted(self) -> Self {
        if self.bytes < Self::INT.bytes { Self::INT } else { self }
    }

    /// The type in which C computes with two operands.
    pub(crate) fn common(self, other: Self) -> Self {
        let rank = |it: &Self| (it.bytes, !it.is_signed);
        std::cmp::max_by_key(self.promoted(), other.promoted(), rank)
    }
}

/// How an integer or a pointer lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Storage {
    /// Its values.
    pub integer: Integer,
    /// As `nx_` types are.
    pub is_big_endian: bool,
    /// For a bit-field, how many bits of its first byte come before it, and its width.
    pub bits: Option<(u8, u8)>,
}

impl From<Integer> for Storage {
    fn from(integer: Integer) -> Self {
        Self { integer, is_big_endian: false, bits: None }
    }
}

/// A type. Qualifiers are not part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// `void`.
    Void,
    /// With the function that combines its values after a fan-out.
    Integer(Storage, Option<Rc<str>>),
    /// With what it points to.
    Pointer(Rc<Type>),
    /// With its length, if that is known.
    Array(Rc<Type>, Option<u32>),
    /// A struct or union, by its number in the program.
    Record(usize),
    /// A function.
    Function(Rc<Signature>),
}

/// What a function takes and gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// What it gives.
    pub result: Type,
    /// What it takes.
    pub parameters: Vec<Type>,
    /// Whether it takes more.
    pub is_variadic: bool,
}

/// The layout of a struct or union.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Those of an anonymous member stand here in its place.
    pub members: Vec<Member>,
    /// None until it is defined.
    pub size: Option<u32>,
}

/// A member of a [`Record`].
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name.
    pub name: Rc<str>,
    /// In bytes.
    pub offset: u32,
    /// Its type.
    pub of: Type,
    /// Whether it is not the first in a union, so that only a designator initialises it.
    pub is_alternative: bool,
}

impl From<Integer> for Type {
    fn from(integer: Integer) -> Self {
        Self::Integer(integer.into(), None)
    }
}

impl Type {
    /// How a value of this type lies in memory, if it is an integer or a pointer.
    pub fn storage(&self) -> Option<Storage> {
        match self {
            Self::Integer(storage, _) => Some(*storage),
            Self::Pointer(_) => Some(Integer::ADDRESS.into()),
            _ => None,
        }
    }

    /// In bytes, unless the type is incomplete or too large.
    pub fn size(&self, records: &[Record]) -> Option<u32> {
        match self {
            Self::Array(element, length) => element.size(records)?.checked_mul((*length)?),
            Self::Record(number) => records[*number].size,
            other => other.storage().map(|storage| storage.integer.bytes.into()),
        }
    }

    pub(crate) fn pointer(self) -> Self {
        Self::Pointer(Rc::new(self))
    }

    /// Whether the two are the same to C, which knows nothing of combining.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Integer(one, _), Self::Integer(other, _)) => one == other,
            (Self::Pointer(one), Self::Pointer(other)) => one.matches(other),
            _ => self == other,
        }
    }
}

/// The integer types of nesC that have the same bytes on every machine.
pub(crate) fn network_types() -> impl Iterator<Item = (String, Type)> {
    let orders = [("nx", true), ("nxle", false)].into_iter();
    let signs = orders.flat_map(|order| [(order, "int", true), (order, "uint", false)]);
    signs.flat_map(|((prefix, is_big_endian), name, is_signed)| {
        [1, 2, 4, 8].map(|bytes| {
            let storage =
                Storage { integer: Integer { bytes, is_signed }, is_big_endian, bits: None };
            (format!("{prefix}_{name}{}_t", 8 * bytes), Type::Integer(storage, None))
        })
    })
}
