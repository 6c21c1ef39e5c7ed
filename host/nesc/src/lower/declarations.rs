//! Declarations of types, variables and functions, in any scope.

use super::expressions::Operand;
use super::scopes::Symbol;
use super::types::{has, with_combiner};
use super::{Extractor, Lowered};
use crate::program::{Object, Statement, Value};
use crate::syntax::tree::{Declaration, Declarator, Name};
use crate::types::Type;

impl Extractor<'_> {
    /// Gives what a function does on passing the declaration.
    pub(super) fn declare(&mut self, declaration: &Declaration) -> Lowered<Vec<Statement>> {
        let (specifiers, mut statements) = (&declaration.specifiers, Vec::new());
        let base = self.base(specifiers)?;
        for declarator in &declaration.declarators {
            let of = self.derive(base.clone(), &declarator.derived, specifiers.at)?;
            let (Some(name), None) = (&declarator.name, &declarator.bits) else {
                return Err(specifiers.at.fault("a bit-field can stand only in a struct"));
            };
            let is_lasting = specifiers.has("static") || specifiers.has("extern");
            match of {
                _ if specifiers.has("typedef") => {
                    let attributes = specifiers.attributes.iter().chain(&declarator.attributes);
                    self.define(&name.first, Symbol::Type(with_combiner(of, attributes)));
                }
                Type::Function(signature) => {
                    self.declare_function(declaration, declarator, name, signature)?
                }
                _ if is_lasting || !self.frame.is_function => {
                    self.declare_object(&name.first, of, declarator, specifiers.has("extern"))?;
                }
                _ => statements.extend(self.declare_local(&name.first, of, declarator)?),
            }
        }
        Ok(statements)
    }

    pub(super) fn new_object(&mut self, name: &Name, of: Type) -> usize {
        self.program.objects.push(Object {
            name: name.to_string(),
            of,
            at: name.at,
            is_persistent: false,
        });
        self.program.objects.len() - 1
    }

    fn declare_object(
        &mut self,
        name: &Name,
        of: Type,
        declarator: &Declarator,
        is_extern: bool,
    ) -> Lowered<()> {
        let known = match is_extern {
            true => self.symbol(name).ok(),
            false => self.scopes[self.scope].names.get(&name.text).cloned(),
        };
        let object = match known {
            Some(Symbol::Object(object)) => object,
            _ => self.new_object(name, of.clone()),
        };
        self.define(name, Symbol::Object(object));
        self.program.objects[object].is_persistent |= has(&declarator.attributes, "persistent");
        let of = self.completed(of, declarator.initializer.as_ref())?;
        match self.size_of(&of, name.at) {
            Err(_) if is_extern => return Ok(()),
            size => size?,
        };
        self.program.objects[object].of = of.clone();
        let Some(initializer) = &declarator.initializer else { return Ok(()) };
        let locals = self.frame.locals.len();
        let stores = self.initialize(Operand::Memory(Value::Object(object), of), initializer)?;
        if self.frame.locals.len() > locals || !stores.iter().all(stores_a_constant) {
            return Err(name.at.fault(format!("the first value of `{name}` is not a constant")));
        }
        self.first_values.extend(stores.into_iter().map(Statement::Evaluate));
        Ok(())
    }

    fn declare_local(
        &mut self,
        name: &Name,
        of: Type,
        declarator: &Declarator,
    ) -> Lowered<Vec<Statement>> {
        let of = self.completed(of, declarator.initializer.as_ref())?;
        self.size_of(&of, name.at)?;
        let local = self.new_local(name.text.clone(), of.clone());
        self.define(name, Symbol::Local(local));
        let mut statements = vec![Statement::Forget(local)];
        if let Some(initializer) = &declarator.initializer {
            let stores = self.initialize(Operand::Local(local, of), initializer)?;
            statements
                .extend([Value::Line(name.at)].into_iter().chain(stores).map(Statement::Evaluate));
        }
        Ok(statements)
    }
}

fn stores_a_constant(store: &Value) -> bool {
    fn is_constant(value: &Value) -> bool {
        match value {
            Value::Constant(_) | Value::Object(_) | Value::Function(_) => true,
            Value::Offset(parts) => parts.iter().all(is_constant),
            Value::Convert(inner, _) => is_constant(inner),
            _ => false,
        }
    }
    matches!(store, Value::Store(_, value) if is_constant(value))
}
