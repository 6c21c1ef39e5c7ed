//! An application with its wiring resolved, and with nothing of C's types left implicit.
//!
//! Every value is an integer. A pointer is an address in the mote's memory, and a struct or an array
//! stands for its address. A function that returns a struct takes the address for it first.

use crate::source::Position;
use crate::types::{Integer, Record, Storage, Type};
use std::rc::Rc;

/// All that a mote runs.
#[derive(Debug, Default)]
pub struct Program {
    /// The variables outside functions, and the strings.
    pub objects: Vec<Object>,
    /// Those that nothing calls have no body.
    pub functions: Vec<Function>,
    /// The layouts that types refer to.
    pub records: Vec<Record>,
    /// The functions that are tasks.
    pub tasks: Vec<usize>,
    /// Where signed arithmetic on constants overflows.
    pub overflows: Vec<Position>,
}

/// The function that gives the objects their first values.
pub const INITIALISER: usize = 0;

/// A variable that lasts.
#[derive(Debug)]
pub struct Object {
    /// As the source has it.
    pub name: String,
    /// Its type.
    pub of: Type,
    /// Its declaration.
    pub at: Position,
    /// Whether it has `@persistent()`.
    pub is_persistent: bool,
}

/// A function, command, event or task.
#[derive(Debug, Default)]
pub struct Function {
    /// As the source has it, such as `Timer.fired`.
    pub name: String,
    /// The component that it is in, if any.
    pub component: Option<Rc<str>>,
    /// For a command or an event: the name of its interface's type.
    pub interface: Option<Rc<str>>,
    /// Whether it only passes a call on, along the wiring.
    pub is_wiring: bool,
    /// Its definition.
    pub at: Position,
    /// How many of its first locals are parameters.
    pub parameters: usize,
    /// Its variables.
    pub locals: Vec<Local>,
    /// What it does.
    pub body: Body,
}

impl Function {
    /// Whether this is its name, alone or after its component's.
    pub fn is_called(&self, name: &str) -> bool {
        let own =
            self.component.as_ref().and_then(|it| name.strip_prefix(&**it)?.strip_prefix('.'));
        name == self.name || own == Some(&self.name)
    }
}

/// What a function does.
#[derive(Debug, Default)]
pub enum Body {
    /// Nothing calls it.
    #[default]
    Unused,
    /// It is left to whoever runs the program. With the type of its result.
    Outside(Type),
    /// As the source says.
    Statements(Vec<Statement>),
}

/// A variable of one call.
#[derive(Clone, Debug)]
pub struct Local {
    /// Empty for an intermediate value.
    pub name: Rc<str>,
    /// Its type.
    pub of: Type,
    /// Whether it needs an address.
    pub is_in_memory: bool,
}

/// A step of a function.
#[derive(Debug)]
pub enum Statement {
    /// Drops the value.
    Evaluate(Value),
    /// With both branches.
    If(Value, Vec<Statement>, Vec<Statement>),
    /// `for (; condition; step) body`.
    Loop {
        /// Whether to go on.
        condition: Value,
        /// Comes after each round.
        step: Value,
        /// A round.
        body: Vec<Statement>,
    },
    /// Holds the cases.
    Switch(Value, Vec<Statement>),
    /// Its first and last value, or none for `default`.
    Case(Option<(i64, i64)>),
    /// The target of a `Goto`.
    Label(Rc<str>),
    /// Jumps within the function.
    Goto(Rc<str>),
    /// As in C.
    Break,
    /// As in C.
    Continue,
    /// A function with no result gives 0.
    Return(Value),
    /// No interrupt comes while it runs.
    Atomic(Vec<Statement>),
    /// The local with this number has no value from here on.
    Forget(usize),
}

/// Where an integer is kept.
#[derive(Clone, Debug)]
pub enum Place {
    /// A local, by its number.
    Local(usize),
    /// An address.
    Memory(Box<Value>, Storage),
}

/// An expression.
#[derive(Clone, Debug)]
pub enum Value {
    /// A number.
    Constant(i64),
    /// What a function gives that ends without its result. It may be passed on along the wiring,
    /// and dropped, but not used.
    Missing,
    /// Notes that this line runs.
    Line(Position),
    /// The address of an object.
    Object(usize),
    /// The address of a local.
    Local(usize),
    /// The address of a function.
    Function(usize),
    /// Reads.
    Load(Place),
    /// Writes, and gives what it wrote.
    Store(Place, Box<Value>),
    /// Copies bytes to the first address from the second, and gives the first.
    Copy(Box<[Value; 2]>, u32),
    /// Adds bytes to an address, which must stay within its object.
    Offset(Box<[Value; 2]>),
    /// An index, which must be below the bound.
    Index(Box<Value>, u32),
    /// Wraps around.
    Convert(Box<Value>, Integer),
    /// One of C's arithmetic operators or comparisons, on two values of that type.
    Binary(&'static str, Box<[Value; 2]>, Integer),
    /// `?:`.
    Choose(Box<[Value; 3]>),
    /// Evaluates each, and gives the last.
    Sequence(Vec<Value>),
    /// Calls the function with this number.
    Call(usize, Vec<Value>),
    /// Calls the function with this number on two locals, unless one is [`Self::Missing`].
    Combine(usize, [usize; 2]),
    /// Calls the function at an address.
    CallAt(Box<Value>, Vec<Value>),
    /// Posts the task with this number.
    Post(usize),
    /// Evaluates in the memory of the node with this number.
    OnNode(usize, Box<Value>),
}

impl Value {
    pub(crate) fn convert(self, to: Integer) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(to.wrap(value)),
            other => Self::Convert(Box::new(other), to),
        }
    }

    pub(crate) fn binary(operator: &'static str, left: Self, right: Self, of: Integer) -> Self {
        if let (Self::Constant(left), Self::Constant(right)) = (&left, &right)
            && let Some(value) = compute(operator, *left, *right, of)
        {
            return Self::Constant(value);
        }
        Self::Binary(operator, Box::new([left, right]), of)
    }

    pub(crate) fn choose(condition: Self, then: Self, otherwise: Self) -> Self {
        match condition {
            Self::Constant(0) => otherwise,
            Self::Constant(_) => then,
            _ => Self::Choose(Box::new([condition, then, otherwise])),
        }
    }

    pub(crate) fn offset(self, bytes: Self) -> Self {
        match (&self, &bytes) {
            (_, Self::Constant(0)) => self,
            // As in `offsetof`.
            (Self::Constant(address), Self::Constant(bytes)) => {
                Self::Constant(Integer::ADDRESS.wrap(address.wrapping_add(*bytes)))
            }
            _ => Self::Offset(Box::new([self, bytes])),
        }
    }
}

/// Gives nothing where the operation is a fault, which is then left to the run.
fn compute(operator: &str, left: i64, right: i64, of: Integer) -> Option<i64> {
    let wide = |value: i64| if of.is_signed { i128::from(value) } else { i128::from(value as u64) };
    let (a, b) = (wide(left), wide(right));
    let shift = u32::try_from(right).ok().filter(|&shift| shift < 8 * u32::from(of.bytes));
    let exact = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "<<" => a << shift?,
        ">>" => a >> shift?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        _ => (a != b).into(),
    };
    Some(of.wrap(exact as i64))
}
