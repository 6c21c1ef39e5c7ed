//! The types of arguments, as the table spells them, and their values in a record.

/// The type of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// `u8`, `u16`, `u32` or `u64`, with its width in bytes.
    Unsigned(u8),
    /// `i8`, `i16`, `i32` or `i64`, with its width in bytes.
    Signed(u8),
    /// `bool`: one byte, and any but zero is true.
    Bool,
    /// `f32`.
    F32,
    /// `[u8;N]`.
    Bytes(u8),
    /// `enum#KEY`: one byte, which the table's enum with that key gives a name.
    Enum(u32),
    /// `fn`: two bytes, which the table's function with that address gives a name.
    Function,
}

/// The value of an argument.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// Of a [`Type::Unsigned`] or a [`Type::Function`].
    Unsigned(u64),
    /// Of a [`Type::Signed`].
    Signed(i64),
    /// Of a [`Type::Bool`].
    Bool(bool),
    /// Of a [`Type::F32`].
    F32(f32),
    /// Of a [`Type::Bytes`].
    Bytes(&'a [u8]),
    /// The code of a [`Type::Enum`]'s variant.
    Enum(u8),
}

impl Type {
    /// The type that the table spells as `text`.
    pub fn parse(text: &str) -> Option<Self> {
        Some(match text {
            "u8" => Self::Unsigned(1),
            "u16" => Self::Unsigned(2),
            "u32" => Self::Unsigned(4),
            "u64" => Self::Unsigned(8),
            "i8" => Self::Signed(1),
            "i16" => Self::Signed(2),
            "i32" => Self::Signed(4),
            "i64" => Self::Signed(8),
            "bool" => Self::Bool,
            "f32" => Self::F32,
            "fn" => Self::Function,
            _ => match text.strip_prefix("enum#") {
                Some(key) => Self::Enum(key.parse().ok()?),
                None => Self::Bytes(text.strip_prefix("[u8;")?.strip_suffix(']')?.parse().ok()?),
            },
        })
    }

    /// How many bytes a value takes in a record.
    pub const fn size(self) -> u8 {
        match self {
            Self::Unsigned(size) | Self::Signed(size) | Self::Bytes(size) => size,
            Self::Bool | Self::Enum(_) => 1,
            Self::Function => 2,
            Self::F32 => 4,
        }
    }

    /// Takes one value off the front of `bytes`, if there are enough of them.
    #[inline(always)]
    pub fn take<'a>(self, bytes: &mut &'a [u8]) -> Option<Value<'a>> {
        let bytes = bytes.split_off(..usize::from(self.size()))?;
        let integer = |above: u64| bytes.iter().rfold(above, |n, &byte| n << 8 | u64::from(byte));
        Some(match self {
            Self::Unsigned(_) | Self::Function => Value::Unsigned(integer(0)),
            Self::Signed(_) => {
                let sign = i64::from(*bytes.last()? as i8) >> 8;
                Value::Signed(integer(sign as u64) as i64)
            }
            Self::Bool => Value::Bool(integer(0) != 0),
            Self::F32 => Value::F32(f32::from_bits(integer(0) as u32)),
            Self::Bytes(_) => Value::Bytes(bytes),
            Self::Enum(_) => Value::Enum(integer(0) as u8),
        })
    }
}
