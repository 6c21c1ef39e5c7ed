//! Instances of components, and what each provides, uses and implements.

use super::functions::{Definition, Source};
use super::scopes::{GLOBAL, Symbol};
use super::{Extractor, Lowered};
use crate::syntax::tree::{
    Argument, Component, Declaration, Name, Parameter, Part, Qualified, TypeName, Unit,
};
use crate::types::{Signature, Type};
use std::collections::HashMap;
use std::rc::Rc;

pub(super) struct Instance {
    pub name: Rc<str>,
    pub component: Rc<str>,
    pub is_module: bool,
    pub scope: usize,
    pub elements: Vec<Element>,
    /// A configuration's components, by the names that it gives them.
    pub inner: HashMap<Rc<str>, usize>,
}

/// An interface of a component, or a command or event on its own.
pub(super) struct Element {
    pub name: Rc<str>,
    pub provides: bool,
    /// The interface's type, with its arguments.
    pub interface: Option<(Rc<str>, Vec<Type>)>,
    pub selectors: Vec<Type>,
    pub operations: Vec<Operation>,
    /// By the operation's name.
    pub functions: HashMap<(Rc<str>, Role), usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Implementation,
    Default,
    Wiring,
}

/// A command or an event.
#[derive(Clone)]
pub(super) struct Operation {
    pub name: Rc<str>,
    pub is_command: bool,
    /// Whether it is the provider that implements it.
    pub runs_forward: bool,
    pub signature: Rc<Signature>,
}

/// An element, by the numbers of its instance and of itself.
pub(super) type Port = (usize, usize);

const MAX_INSTANCES: usize = 2000;
const MAX_NESTING: usize = 50;

impl Extractor<'_> {
    pub(super) fn element_at(&self, (instance, element): Port) -> &Element {
        &self.instances[instance].elements[element]
    }

    pub(super) fn instantiate(
        &mut self,
        name: &Name,
        arguments: Option<&[Argument]>,
        alias: &Name,
    ) -> Lowered<usize> {
        let unit = self.loader.units.get(&name.text).map(|unit| &**unit);
        let Some(Unit::Component(component)) = unit else {
            return Err(name.at.fault(format!("{name} is not a component")));
        };
        let (parameters, arguments) = match (&component.parameters, arguments) {
            (Some(parameters), Some(arguments)) if parameters.len() == arguments.len() => {
                (&parameters[..], arguments)
            }
            (Some(parameters), _) => {
                let help = format!(
                    "write `new {name}(...)`; its number of arguments is {}",
                    parameters.len()
                );
                return Err(name.at.fault(format!("{name} is generic")).help(help));
            }
            (None, Some(_)) => {
                return Err(name
                    .at
                    .fault(format!("{name} is not generic"))
                    .help("leave out `new`"));
            }
            (None, None) => match self.instances.iter().position(|it| it.component == name.text) {
                Some(instance) => return Ok(instance),
                None => (&[][..], &[][..]),
            },
        };
        if self.instances.len() >= MAX_INSTANCES || self.nesting >= MAX_NESTING {
            return Err(name
                .at
                .fault("there are too many components")
                .help("does one make a new one of itself?"));
        }
        let (scope, instance) = (self.new_scope(GLOBAL), self.instances.len());
        self.scopes[scope].instance = Some(instance);
        for (parameter, argument) in parameters.iter().zip(arguments) {
            self.bind(parameter, argument, scope, name)?;
        }
        self.instances.push(Instance {
            name: if component.parameters.is_some() { alias } else { name }.text.clone(),
            component: name.text.clone(),
            is_module: component.is_module,
            scope,
            elements: Vec::new(),
            inner: HashMap::new(),
        });
        self.nesting += 1;
        self.within(scope, |this| this.build(instance, component))?;
        self.nesting -= 1;
        Ok(instance)
    }

    fn bind(
        &mut self,
        parameter: &Parameter,
        argument: &Argument,
        scope: usize,
        user: &Name,
    ) -> Lowered<()> {
        let (name, symbol) = match (parameter, argument) {
            (Parameter::Type(name), Argument::Type(given)) => {
                (Some(name), Symbol::Type(self.type_of(given)?))
            }
            (Parameter::Value(parameter), Argument::Value(given)) => {
                let of = self.within(scope, |this| this.type_of(parameter))?;
                let symbol = match of.storage().filter(|_| self.text(given).is_err()) {
                    Some(storage) => {
                        Symbol::Constant(storage.integer.wrap(self.constant(given)?), of)
                    }
                    None => Symbol::Text(self.text(given)?),
                };
                (parameter.declarator.name.as_ref().map(|name| &name.first), symbol)
            }
            _ => {
                return Err(user.at.fault(format!(
                    "{user} gets a type in place of a value, or a value in place of a type"
                )));
            }
        };
        self.scopes[scope].names.extend(name.map(|name| (name.text.clone(), symbol)));
        Ok(())
    }

    fn build(&mut self, instance: usize, component: &Component) -> Lowered<()> {
        for part in &component.parts {
            match part {
                Part::Declaration(declaration) => drop(self.declare(declaration)?),
                Part::Interface { provides, interface, types, alias, selectors } => {
                    let (types, selectors) = (self.types_of(types)?, self.types_of(selectors)?);
                    let operations = self.operations_of(interface, &types)?;
                    let (name, interface) =
                        (alias.text.clone(), Some((interface.text.clone(), types)));
                    let element = Element {
                        name,
                        provides: *provides,
                        interface,
                        selectors,
                        operations,
                        functions: HashMap::new(),
                    };
                    self.instances[instance].elements.push(element);
                }
                Part::Function { provides, declaration } => {
                    for (operation, declarator) in
                        self.operations(declaration)?.into_iter().zip(&declaration.declarators)
                    {
                        let (name, selectors) =
                            (operation.name.clone(), self.types_of(&declarator.selectors)?);
                        let operations = vec![Operation { runs_forward: true, ..operation }];
                        let element = Element {
                            name,
                            provides: *provides,
                            interface: None,
                            selectors,
                            operations,
                            functions: HashMap::new(),
                        };
                        self.instances[instance].elements.push(element);
                    }
                }
                Part::Component { name, arguments, alias } => {
                    let inner = self.instantiate(name, arguments.as_deref(), alias)?;
                    if self.instances[instance]
                        .inner
                        .insert(alias.text.clone(), inner)
                        .is_some_and(|it| it != inner)
                    {
                        return Err(alias
                            .at
                            .fault(format!("two components are called {alias}"))
                            .help("rename one with `as`"));
                    }
                }
                Part::Wire { from, to, equates } => self.wire(instance, from, to, *equates)?,
            }
        }
        Ok(())
    }

    fn types_of(&mut self, names: &[TypeName]) -> Lowered<Vec<Type>> {
        names.iter().map(|name| self.type_of(name)).collect()
    }

    fn operations_of(&mut self, interface: &Name, types: &[Type]) -> Lowered<Vec<Operation>> {
        let unit = self.loader.units.get(&interface.text).map(|unit| &**unit);
        let Some(Unit::Interface { parameters, functions, .. }) = unit else {
            return Err(interface.at.fault(format!("{interface} is not an interface")));
        };
        if parameters.len() != types.len() {
            return Err(interface.at.fault(format!(
                "the number of types that {interface} takes is {}",
                parameters.len()
            )));
        }
        let scope = self.new_scope(GLOBAL);
        self.within(scope, |this| {
            parameters
                .iter()
                .zip(types)
                .for_each(|(name, of)| this.define(name, Symbol::Type(of.clone())));
            let operations = functions.iter().map(|declaration| this.operations(declaration));
            Ok(operations.collect::<Lowered<Vec<_>>>()?.concat())
        })
    }

    fn operations(
        &mut self,
        Declaration { specifiers, declarators, .. }: &Declaration,
    ) -> Lowered<Vec<Operation>> {
        let (base, is_command) = (self.base(specifiers)?, specifiers.has("command"));
        let operations = declarators.iter().map(|declarator| {
            match (self.derive(base.clone(), &declarator.derived, specifiers.at)?, &declarator.name)
            {
                (Type::Function(signature), Some(name))
                    if is_command || specifiers.has("event") =>
                {
                    Ok(Operation {
                        name: name.first.text.clone(),
                        is_command,
                        runs_forward: is_command,
                        signature,
                    })
                }
                _ => Err(specifiers.at.fault("expected a command or an event")),
            }
        });
        operations.collect()
    }

    /// What the current component means by `Interface.function`.
    pub(super) fn operation(&self, name: &Qualified) -> Lowered<(Port, Operation)> {
        let Qualified { first, second } = name;
        let instance = self.scopes[self.scope]
            .instance
            .ok_or_else(|| first.at.fault("this is not in a module"))?;
        let port = self.port(instance, first)?;
        let (element, wanted) = (self.element_at(port), second.as_ref().unwrap_or(first));
        let found = element.operations.iter().find(|it| it.name == wanted.text).cloned();
        found.map(|operation| (port, operation)).ok_or_else(|| {
            let names = Vec::from_iter(element.operations.iter().map(|it| &*it.name)).join(", ");
            wanted.at.fault(format!("there is no {name}")).help(format!("{first} has: {names}"))
        })
    }

    pub(super) fn port(&self, instance: usize, name: &Name) -> Lowered<Port> {
        let Instance { component, elements, .. } = &self.instances[instance];
        let found = elements.iter().position(|element| element.name == name.text);
        found.map(|element| (instance, element)).ok_or_else(|| {
            let names = Vec::from_iter(elements.iter().map(|it| &*it.name)).join(", ");
            name.at
                .fault(format!("{component} neither provides nor uses {name}"))
                .help(format!("it has: {names}"))
        })
    }

    pub(super) fn implement(
        &mut self,
        name: &Qualified,
        definition: Definition,
        is_default: bool,
    ) -> Lowered<()> {
        let (at, (port, operation)) = (name.first.at, self.operation(name)?);
        let element = self.element_at(port);
        if is_default == (element.provides == operation.runs_forward) {
            let help = if is_default { "leave out `default`" } else { "write `default` before it" };
            return Err(at.fault(format!("this module cannot define {name} so")).help(help));
        }
        let expected = element.selectors.iter().chain(&operation.signature.parameters);
        let Signature { parameters, result, .. } = &*definition.signature;
        let agree = |one: &Type, other: &Type| {
            one == other || (one.storage().is_some() && other.storage().is_some())
        };
        if expected.clone().count() != parameters.len()
            || !expected
                .zip(parameters)
                .chain([(&operation.signature.result, result)])
                .all(|(a, b)| agree(a, b))
        {
            return Err(at.fault(format!("{name} differs from its declaration in the interface")));
        }
        let role = if is_default { Role::Default } else { Role::Implementation };
        if element.functions.contains_key(&(operation.name.clone(), role)) {
            return Err(at.fault(format!("{name} is defined twice")));
        }
        self.add_function(port, &operation, role, name, definition);
        Ok(())
    }

    fn add_function(
        &mut self,
        port: Port,
        operation: &Operation,
        role: Role,
        name: &Qualified,
        definition: Definition,
    ) -> usize {
        let number = self.new_function(name.to_string(), name.first.at, definition);
        let (element, function) =
            (&mut self.instances[port.0].elements[port.1], &mut self.program.functions[number]);
        function.interface = element.interface.as_ref().map(|(name, _)| name.clone());
        function.is_wiring = role == Role::Wiring;
        element.functions.insert((operation.name.clone(), role), number);
        number
    }

    /// What a `call` or `signal` in the port's module comes to.
    pub(super) fn function_behind(
        &mut self,
        port: Port,
        operation: &Operation,
        name: &Qualified,
    ) -> Lowered<usize> {
        let element = self.element_at(port);
        if element.provides == operation.runs_forward {
            return self.implementation(port, operation, name.first.at);
        }
        if let Some(&function) = element.functions.get(&(operation.name.clone(), Role::Wiring)) {
            return Ok(function);
        }
        let mut signature = operation.signature.clone();
        Rc::make_mut(&mut signature).parameters.splice(..0, element.selectors.clone());
        let (source, scope) =
            (Source::Wiring(port, operation.clone()), self.instances[port.0].scope);
        let definition = Definition { source, signature, scope, ..Definition::default() };
        Ok(self.add_function(port, operation, Role::Wiring, name, definition))
    }
}
