//! What a firmware has registered for steering, as its table describes it.

use crate::value::Type;

/// The most bytes of steps in one command.
pub const MAX_STEP_BYTES: usize = 48;
/// The most bytes of a handler's arguments, each rounded up to an even number.
pub const MAX_HANDLER_BYTES: u8 = 8;

/// What a control is. Its number is the high half of the control's first byte in flash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A step stores its value.
    Variable = 4,
    /// A step stores one byte, which is 1 while the group's trace points are off.
    Group = 5,
    /// A step calls it.
    Handler = 8,
    /// A command can wait for it.
    SafePoint = 12,
}

impl Role {
    /// How many bytes a value takes in a step. A handler gets each in whole pairs of registers.
    pub const fn size_of(self, ty: Type) -> u8 {
        match self {
            Self::Handler => ty.size().saturating_add(ty.size() % 2),
            _ => ty.size(),
        }
    }
}

/// Describes a variable, a handler, a group or a safe point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Control<'a> {
    /// The first of the two long ids that it takes.
    pub id: u16,
    /// Its bytes in flash: its role and size, a hash of this entry, a zero, and its address.
    pub flash: [u8; 6],
    /// What it is.
    pub role: Role,
    /// Its name.
    pub name: &'a str,
    types: &'a str,
}

impl<'a> Control<'a> {
    /// `None` if the parts contradict each other.
    pub(crate) fn new(id: u16, flash: [u8; 6], name: &'a str, types: &'a str) -> Option<Self> {
        let roles = [Role::Variable, Role::Group, Role::Handler, Role::SafePoint];
        let role = roles.into_iter().find(|&role| role as u8 == flash[0] >> 4)?;
        let size = types
            .split_terminator(',')
            .try_fold(0u8, |size, ty| size.checked_add(role.size_of(Type::parse(ty)?)))?;
        (size == flash[0] & 0x0F).then_some(Self { id, flash, role, name, types })
    }

    /// In bytes of RAM, or for a handler in words of flash.
    pub fn address(&self) -> u16 {
        u16::from_le_bytes([self.flash[4], self.flash[5]])
    }

    /// The type of each value that a step gives it.
    pub fn types(&self) -> impl Iterator<Item = Type> + use<'a> {
        self.types.split_terminator(',').filter_map(Type::parse)
    }
}
