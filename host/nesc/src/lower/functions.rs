//! Functions: their declarations, and the translation of each that is reached.

use super::instances::{Operation, Port};
use super::observers::Viewpoint;
use super::scopes::{GLOBAL, Symbol};
use super::statements::Switch;
use super::types::has;
use super::{Extractor, Lowered};
use crate::program::{Body, Function, Local, Statement, Value};
use crate::source::Position;
use crate::syntax::tree::{
    self, Attribute, Declaration, Declarator, Derived, Expression, Name, Qualified,
};
use crate::types::{Integer, Signature, Type};
use std::rc::Rc;

/// A function whose work is done by whoever runs the program.
#[derive(Clone, Debug)]
pub struct Outside {
    /// As in `seal`, `Cipher.encrypt` or `CipherP.Cipher.encrypt`.
    pub name: String,
    /// Whether that holds even if the source defines it.
    pub replaces: bool,
}

impl Outside {
    /// Whether it names this function.
    pub fn names(&self, function: &Function) -> bool {
        !function.is_wiring && function.is_called(&self.name)
    }
}

/// A function that the environment starts, as its attributes say.
#[derive(Clone, Debug)]
pub struct Hook {
    /// Its number.
    pub function: usize,
    /// The attribute that says when: `boots`, `happens`, `interrupts` or `receives`.
    pub kind: Rc<str>,
    /// Whether it has `@early()`.
    pub is_early: bool,
    /// Whether it has `@timed()`.
    pub is_timed: bool,
    /// A function with the same parameters, which says whether it can start now.
    pub guard: usize,
    /// With `@each(n)`, it stands for so many, and takes the number of one.
    pub count: u8,
}

const HOOKS: [&str; 4] = ["boots", "happens", "interrupts", "receives"];
const MAX_TASKS: usize = 254;

#[derive(Clone)]
pub(super) enum Source {
    Declared,
    Code(Rc<Vec<tree::Statement>>),
    Guard(Option<Expression>),
    Wiring(Port, Operation),
}

#[derive(Clone)]
pub(super) struct Definition {
    pub source: Source,
    pub signature: Rc<Signature>,
    pub parameters: Vec<Option<Name>>,
    pub scope: usize,
    /// Where it was first used.
    pub reached: Option<Position>,
}

impl Default for Definition {
    fn default() -> Self {
        let signature =
            Rc::new(Signature { result: Type::Void, parameters: vec![], is_variadic: false });
        Self {
            source: Source::Declared,
            signature,
            parameters: vec![],
            scope: GLOBAL,
            reached: None,
        }
    }
}

/// The function that is being translated.
#[derive(Default)]
pub(super) struct Frame {
    pub is_function: bool,
    pub result: Option<Type>,
    pub locals: Vec<Local>,
    pub loops: usize,
    pub switches: Vec<Switch>,
    pub labels: Vec<Rc<str>>,
    pub jumps: Vec<Name>,
    /// For an expression that looks into the program from outside.
    pub viewpoint: Option<Viewpoint>,
}

impl Extractor<'_> {
    pub(super) fn new_local(&mut self, name: Rc<str>, of: Type) -> usize {
        self.frame.locals.push(Local { name, is_in_memory: of.storage().is_none(), of });
        self.frame.locals.len() - 1
    }

    pub(super) fn new_function(
        &mut self,
        name: String,
        at: Position,
        definition: Definition,
    ) -> usize {
        let instance = self.scopes[definition.scope].instance;
        let component = instance.map(|instance| self.instances[instance].name.clone());
        self.program.functions.push(Function { name, component, at, ..Function::default() });
        self.definitions.push(definition);
        self.definitions.len() - 1
    }

    pub(super) fn declare_function(
        &mut self,
        Declaration { specifiers, body, .. }: &Declaration,
        declarator: &Declarator,
        name: &Qualified,
        mut signature: Rc<Signature>,
    ) -> Lowered<()> {
        let at = name.first.at;
        let selectors = declarator
            .selectors
            .iter()
            .map(|it| self.parameter_type(it))
            .collect::<Lowered<Vec<_>>>()?;
        Rc::make_mut(&mut signature).parameters.splice(..0, selectors);
        let own = match declarator.derived.first() {
            Some(Derived::Function { parameters, .. }) => &parameters[..],
            _ => &[],
        };
        let names = declarator
            .selectors
            .iter()
            .chain(own)
            .map(|it| it.declarator.name.clone().map(|it| it.first));
        let source = body.clone().map_or(Source::Declared, Source::Code);
        let definition = Definition {
            source,
            signature,
            parameters: names.collect(),
            scope: self.scope,
            reached: None,
        };
        if body.is_some() && self.frame.is_function {
            return Err(at.refusal("a function within a function", "move it out"));
        }
        if specifiers.has("command") || specifiers.has("event") {
            return match body {
                Some(_) => self.implement(name, definition, specifiers.has("default")),
                None => Ok(()),
            };
        }
        let attributes = [&specifiers.attributes[..], &declarator.attributes].concat();
        let is_global = has(&attributes, "C") || (body.is_none() && specifiers.has("extern"));
        let function = self.function_named(&name.first, definition, is_global)?;
        if specifiers.has("task") && !self.program.tasks.contains(&function) {
            if self.program.tasks.len() >= MAX_TASKS
                || !self.definitions[function].signature.parameters.is_empty()
            {
                return Err(
                    at.fault(format!("there may be {MAX_TASKS} tasks, and none has parameters"))
                );
            }
            self.program.tasks.push(function);
        }
        self.hook(function, &attributes)
    }

    fn function_named(
        &mut self,
        name: &Name,
        definition: Definition,
        is_global: bool,
    ) -> Lowered<usize> {
        let home = if is_global { GLOBAL } else { self.scope };
        let known = match self.frame.is_function {
            true => self.symbol(name).ok(),
            false => [self.scope, home]
                .iter()
                .find_map(|&it| self.scopes[it].names.get(&name.text).cloned()),
        };
        let function = match (known, &definition.source) {
            (Some(Symbol::Function(known)), Source::Declared) => known,
            (Some(Symbol::Function(known)), _) => {
                let earlier = std::mem::replace(&mut self.definitions[known], definition);
                self.definitions[known].reached = earlier.reached;
                let first = std::mem::replace(&mut self.program.functions[known].at, name.at);
                // A header without a guard defines it again, and the application may replace a model's.
                if !matches!(earlier.source, Source::Declared)
                    && first != name.at
                    && !self.files().is_model(first)
                {
                    return Err(name.at.fault(format!("`{name}` is defined twice")));
                }
                known
            }
            _ => self.new_function(name.to_string(), name.at, definition),
        };
        for scope in [self.scope, home] {
            self.scopes[scope].names.insert(name.text.clone(), Symbol::Function(function));
        }
        Ok(function)
    }

    fn hook(&mut self, function: usize, attributes: &[Attribute]) -> Lowered<()> {
        let Some(kind) = attributes.iter().find(|it| HOOKS.contains(&&*it.name.text)) else {
            return Ok(());
        };
        let (at, each) = (kind.name.at, attributes.iter().find(|it| &*it.name.text == "each"));
        let count =
            each.and_then(|it| it.arguments.first()).map(|it| self.constant(it)).transpose()?;
        let definition = Definition {
            source: Source::Guard(kind.arguments.first().cloned()),
            ..self.definitions[function].clone()
        };
        if definition.signature.parameters.len() != usize::from(count.is_some()) {
            return Err(at.fault("such a function has one parameter with @each, and else none"));
        }
        let count =
            u8::try_from(count.unwrap_or(1)).map_err(|_| at.fault("@each takes 0 to 255"))?;
        let guard = self.new_function(
            format!("the guard of {}", self.program.functions[function].name),
            at,
            definition,
        );
        self.reach(function, at);
        self.reach(guard, at);
        let [is_early, is_timed] = ["early", "timed"].map(|name| has(attributes, name));
        let kind = kind.name.text.clone();
        self.hooks.push(Hook { function, kind, is_early, is_timed, guard, count });
        Ok(())
    }

    /// Notes that the function can run.
    pub(super) fn reach(&mut self, function: usize, at: Position) -> Rc<Signature> {
        let definition = &mut self.definitions[function];
        if definition.reached.is_none() {
            definition.reached = Some(at);
            self.reached.push(function);
        }
        definition.signature.clone()
    }

    pub(super) fn translate_reached(&mut self) -> Lowered<()> {
        while let Some(function) = self.reached.pop() {
            let definition = self.definitions[function].clone();
            self.frame = Frame {
                is_function: true,
                result: Some(definition.signature.result.clone()),
                ..Frame::default()
            };
            let scope = self.new_scope(definition.scope);
            let body = self.within(scope, |this| this.body(function, &definition))?;
            let frame = std::mem::take(&mut self.frame);
            if let Some(lost) = frame.jumps.iter().find(|jump| !frame.labels.contains(&jump.text)) {
                return Err(lost.at.fault(format!("there is no label `{lost}`")));
            }
            let function = &mut self.program.functions[function];
            (function.locals, function.body) = (frame.locals, body);
        }
        Ok(())
    }

    fn body(&mut self, number: usize, definition: &Definition) -> Lowered<Body> {
        let Definition { source, signature, reached, .. } = definition;
        let (at, used) = (self.program.functions[number].at, reached.unwrap_or_default());
        let passes_on = matches!(source, Source::Wiring(..));
        if let Type::Record(_) = signature.result {
            self.new_local("".into(), Integer::ADDRESS.into());
        }
        for (index, of) in signature.parameters.iter().enumerate() {
            self.size_of(of, at)?;
            let name = definition.parameters.get(index).cloned().flatten();
            let of =
                if passes_on && of.storage().is_none() { of.clone().pointer() } else { of.clone() };
            let local = self.new_local(name.as_ref().map_or("".into(), |it| it.text.clone()), of);
            name.inspect(|name| self.define(name, Symbol::Local(local)));
        }
        self.program.functions[number].parameters = self.frame.locals.len();
        let function = &self.program.functions[number];
        let is_declared = matches!(source, Source::Declared);
        let is_ours = is_declared && self.files().is_model(at);
        if self.outside.iter().any(|it| (it.replaces || is_ours) && it.names(function)) {
            return Ok(Body::Outside(signature.result.clone()));
        }
        Ok(Body::Statements(match source {
            Source::Declared => {
                let fault = used.fault(format!("`{}` is declared, but not defined", function.name));
                return Err(fault.help("include its source, or write a model of it"));
            }
            Source::Code(statements) => {
                let mut statements = self.block(statements)?;
                statements.push(Statement::Return(self.result(None)?));
                statements
            }
            Source::Guard(None) => vec![Statement::Return(Value::Constant(1))],
            Source::Guard(Some(condition)) => vec![Statement::Return(self.scalar(condition)?.0)],
            Source::Wiring(port, operation) => self.pass_on(*port, operation, used)?,
        }))
    }
}
