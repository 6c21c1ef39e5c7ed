//! What one firmware has registered, and a request's steps as bytes for it.

use super::{Failure, Status};
use motetrace_events::{Controls, Request, Step, Value};
use motetrace_image::Table;
use motetrace_protocol::control::{MAX_STEP_BYTES, Role};
use motetrace_protocol::frame::Command;
use motetrace_protocol::table::Entry;
use motetrace_protocol::value::Type;
use std::collections::BTreeMap;

/// What a script may steer in this firmware, if it was built for steering.
pub fn controls(table: &Table) -> Option<Controls> {
    Registry::new(table).controls()
}

/// Each object file describes its own groups and safe points, so a name can come more than once.
pub struct Registry(BTreeMap<(Role, String), Vec<Target>>);

struct Target {
    id: u16,
    address: u16,
    types: Vec<Type>,
}

impl Registry {
    pub fn new(table: &Table) -> Self {
        let mut all = BTreeMap::<_, Vec<Target>>::new();
        for entry in table.entries() {
            let Entry::Control(control) = entry else { continue };
            let (id, address, types) = (control.id, control.address(), control.types().collect());
            let namesakes = all.entry((control.role, control.name.into())).or_default();
            if namesakes.iter().all(|other| other.address != address) {
                namesakes.push(Target { id, address, types });
            }
        }
        Self(all)
    }

    pub fn controls(&self) -> Option<Controls> {
        let names = |role| self.with(role).map(|(name, _)| name.clone()).collect();
        let handlers = self.with(Role::Handler).map(|(name, one)| (name.clone(), one.types.len()));
        (!self.0.is_empty()).then(|| Controls {
            variables: names(Role::Variable),
            handlers: handlers.collect(),
            groups: names(Role::Group),
            safe_points: names(Role::SafePoint),
        })
    }

    fn with(&self, role: Role) -> impl Iterator<Item = (&String, &Target)> {
        let all = self.0.iter().filter(move |((own, _), _)| *own == role);
        all.filter_map(|((_, name), namesakes)| Some((name, namesakes.first()?)))
    }

    fn find(&self, role: Role, name: &str) -> Result<&Target, Failure> {
        let noun = match role {
            Role::Variable => "variable",
            Role::Group => "group",
            Role::Handler => "handler",
            Role::SafePoint => "safe point",
        };
        match self.0.get(&(role, name.into())).map(Vec::as_slice) {
            Some([only]) => Ok(only),
            Some(_) => {
                let cause = format!("its firmware has more than one {noun} `{name}`");
                Err(Status::Refused.because(cause, "register each under a name of its own"))
            }
            None => {
                let names = Vec::from_iter(self.with(role).map(|(name, _)| name.as_str()));
                let known = if names.is_empty() { "none".into() } else { names.join(", ") };
                let cause = format!("its firmware has no {noun} `{name}`");
                Err(Status::Refused.because(cause, format!("it has {known}")))
            }
        }
    }

    /// A command's safe point and steps.
    pub fn encode(&self, request: &Request) -> Result<(u16, Vec<u8>), Failure> {
        if self.with(Role::SafePoint).next().is_none() {
            let help = "build it with MOTETRACE_STEERING=on, and give it a safe point";
            return Err(Status::Refused.because("its firmware cannot be steered", help));
        }
        let safe_point = match &request.safe_point {
            Some(name) => self.find(Role::SafePoint, name)?.address,
            None => Command::ANY_SAFE_POINT,
        };
        let mut bytes = Vec::new();
        for step in &request.steps {
            bytes.extend(match step {
                Step::Set { variable, value } => {
                    self.step(Role::Variable, variable, std::slice::from_ref(value))?
                }
                Step::Call { handler, arguments } => {
                    self.step(Role::Handler, handler, arguments)?
                }
                Step::Switch { group, on } => self.step(Role::Group, group, &[Value::Bool(!on)])?,
            });
        }
        if bytes.len() > MAX_STEP_BYTES {
            let cause = format!("its steps take {} bytes, and {MAX_STEP_BYTES} fit", bytes.len());
            return Err(Status::Refused.because(cause, "split it into two actions"));
        }
        Ok((safe_point, bytes))
    }

    fn step(&self, role: Role, name: &str, values: &[Value]) -> Result<Vec<u8>, Failure> {
        let Target { id, types, .. } = self.find(role, name)?;
        if values.len() != types.len() {
            let cause = format!("`{name}` is given {} values", values.len());
            return Err(Status::Refused.because(cause, format!("give it {}", types.len())));
        }
        let mut bytes = id.to_le_bytes().to_vec();
        // A function's first argument is in the highest registers.
        for (&ty, value) in types.iter().zip(values).rev() {
            let bits = bits(ty, value).ok_or_else(|| {
                let help = format!("it takes {}, and was given {}", describe(ty), spell(value));
                Status::Refused.because(format!("a value does not fit `{name}`"), help)
            })?;
            bytes.extend(bits.to_le_bytes().into_iter().take(role.size_of(ty).into()));
        }
        Ok(bytes)
    }
}

/// The least and the greatest value of a type of whole numbers.
fn range(ty: Type) -> Option<(i128, i128)> {
    match ty {
        Type::Bool => Some((0, 1)),
        Type::Unsigned(size @ 1..=8) => Some((0, (1 << (8 * size)) - 1)),
        Type::Signed(size @ 1..=8) => Some((-1 << (8 * size - 1), (1 << (8 * size - 1)) - 1)),
        _ => None,
    }
}

/// Nothing is wrapped or cut to fit. Only an `f32` is rounded.
fn bits(ty: Type, value: &Value) -> Option<i128> {
    let (whole, real) = match *value {
        Value::Integer(number) => (Some(number), number as f64),
        Value::Bool(truth) => (Some(truth.into()), u8::from(truth).into()),
        Value::F32(real) => return bits(ty, &Value::F64(real.into())),
        Value::F64(real) => ((real.fract() == 0.0).then_some(real as i128), real),
        Value::Bytes(_) | Value::Text(_) => return None,
    };
    if ty == Type::F32 {
        return Some(real as f32).filter(|real| real.is_finite()).map(|real| real.to_bits().into());
    }
    let (least, greatest) = range(ty)?;
    whole.filter(|whole| (least..=greatest).contains(whole))
}

fn describe(ty: Type) -> String {
    match range(ty) {
        _ if ty == Type::Bool => "true or false".into(),
        Some((least, greatest)) => format!("a whole number from {least} to {greatest}"),
        None => "a finite f32".into(),
    }
}

fn spell(value: &Value) -> String {
    if let Value::Text(text) = value { format!("{text:?}") } else { value.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_neither_wrapped_nor_cut() {
        let integer = |ty, number| bits(ty, &Value::Integer(number));
        assert_eq!(integer(Type::Unsigned(1), 255), Some(255));
        assert_eq!(integer(Type::Unsigned(1), 256), None);
        assert_eq!(integer(Type::Unsigned(8), -1), None);
        assert_eq!(integer(Type::Unsigned(8), u64::MAX.into()), Some(u64::MAX.into()));
        assert_eq!(integer(Type::Signed(2), -32768), Some(-32768));
        assert_eq!(integer(Type::Signed(2), 32768), None);
        assert_eq!(integer(Type::Bool, 2), None);
        assert_eq!(integer(Type::F32, 1), Some(0x3f80_0000));
        assert_eq!(bits(Type::Signed(1), &Value::F64(-2.0)), Some(-2));
        for real in [0.5, f64::NAN, f64::INFINITY, 1e300] {
            assert_eq!(bits(Type::Signed(8), &Value::F64(real)), None);
        }
        assert_eq!(bits(Type::F32, &Value::F64(1e300)), None);
    }
}
