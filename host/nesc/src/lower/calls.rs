//! Calls of functions, commands and events, posts of tasks, and `unique`.

use super::expressions::Typed;
use super::scopes::Symbol;
use super::{Extractor, Lowered};
use crate::program::Value;
use crate::source::Position;
use crate::syntax::tree::{Expression, Form, Name, Qualified};
use crate::types::{Integer, Signature, Type};

impl Extractor<'_> {
    pub(super) fn call(
        &mut self,
        function: &Expression,
        arguments: &[Expression],
    ) -> Lowered<Typed> {
        if let Form::Name(name) = &*function.form
            && ["unique", "uniqueN", "uniqueCount"].contains(&&*name.text)
        {
            return Ok((Value::Constant(self.unique(name, arguments)?), Integer::ADDRESS.into()));
        }
        let (address, of) = self.value(function)?;
        let Some(Type::Function(signature)) =
            (if let Type::Pointer(to) = &of { Some(&**to) } else { None })
        else {
            return Err(function.at.fault("this is not a function"));
        };
        let arguments = self.arguments(signature, arguments.iter(), function.at)?;
        let call = match address {
            Value::Function(number) if self.program.tasks.contains(&number) => {
                return Err(function
                    .at
                    .fault("a task is not called")
                    .help("write `post` before it"));
            }
            Value::Function(number) => Value::Call(number, arguments),
            address => Value::CallAt(Box::new(address), arguments),
        };
        Ok((call, signature.result.clone()))
    }

    fn unique(&mut self, name: &Name, arguments: &[Expression]) -> Lowered<i64> {
        let (key, count) = match (&*name.text, arguments) {
            ("uniqueCount", [key]) => {
                return Ok(self.unique[1].get(&self.text(key)?).copied().unwrap_or(0));
            }
            ("unique", [key]) => (self.text(key)?, 1),
            ("uniqueN", [key, count]) => (self.text(key)?, self.constant(count)?.clamp(0, 0xFFFF)),
            _ => return Err(name.at.fault(format!("`{name}` has the wrong number of arguments"))),
        };
        let used = self.unique[0].entry(key).or_default();
        *used += count;
        Ok(*used - count)
    }

    fn arguments<'e>(
        &mut self,
        signature: &Signature,
        given: impl Iterator<Item = &'e Expression> + Clone,
        at: Position,
    ) -> Lowered<Vec<Value>> {
        let (wanted, count) = (signature.parameters.len(), given.clone().count());
        if signature.is_variadic {
            let help = "give the function a fixed list of parameters";
            return Err(at.refusal("a function with a variable number of arguments", help));
        }
        if wanted != count {
            return Err(
                at.fault(format!("the number of arguments must be {wanted}, and not {count}"))
            );
        }
        let mut values = Vec::new();
        if let Type::Record(_) = signature.result {
            self.size_of(&signature.result, at)?;
            values.push(Value::Local(self.new_local("".into(), signature.result.clone())));
        }
        for (argument, of) in given.zip(&signature.parameters) {
            values.push(self.converted(argument, of)?);
        }
        Ok(values)
    }

    pub(super) fn invoke(
        &mut self,
        is_call: bool,
        target: &Qualified,
        selectors: &[Expression],
        arguments: &[Expression],
    ) -> Lowered<Typed> {
        let at = target.first.at;
        let (port, operation) = self.operation(target)?;
        if is_call != operation.is_command {
            let (kind, verb) = if is_call { ("an event", "signal") } else { ("a command", "call") };
            return Err(at
                .fault(format!("{target} is {kind}"))
                .help(format!("write `{verb}` before it")));
        }
        let function = self.function_behind(port, &operation, target)?;
        let signature = self.reach(function, at);
        let arguments = self.arguments(&signature, selectors.iter().chain(arguments), at)?;
        Ok((Value::Call(function, arguments), signature.result.clone()))
    }

    pub(super) fn post(&mut self, name: &Name) -> Lowered<Typed> {
        let task = match self.symbol(name)? {
            Symbol::Function(function) => self.program.tasks.iter().position(|&it| it == function),
            _ => None,
        };
        let task = task.ok_or_else(|| name.at.fault(format!("`{name}` is not a task")))?;
        self.reach(self.program.tasks[task], name.at);
        Ok((Value::Post(task), Integer::BYTE.into()))
    }
}
