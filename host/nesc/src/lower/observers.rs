//! Expressions that look into the program from outside, as those of an annotation do.
//!
//! They see the names of all the application's modules. `A.count` is `count` on node A.

use super::expressions::{Operand, Typed};
use super::functions::{Definition, Frame};
use super::instances::Instance;
use super::scopes::{GLOBAL, Symbol};
use super::{Extractor, Lowered};
use crate::program::{Body, Place, Statement, Value};
use crate::source::{Fault, Position};
use crate::syntax::tree::{Expression, Form, Name};
use crate::types::{Integer, Type};
use std::rc::Rc;

/// A node, as such expressions name it.
#[derive(Clone, Debug)]
pub struct Observer {
    /// Alone, it stands for the id.
    pub name: Name,
    /// Its address.
    pub id: u16,
    /// The module whose names come first.
    pub module: Option<Name>,
}

/// From where an expression looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewpoint {
    /// From whichever node it is evaluated on.
    Here,
    /// From the node with this number.
    Node(usize),
    /// From nowhere, so that each variable needs its node.
    Network,
}

/// A name for a part of what the expression's one argument points to.
#[derive(Clone, Debug)]
pub struct Binding {
    /// The name.
    pub name: Rc<str>,
    /// In bytes.
    pub offset: u32,
    /// Its type.
    pub of: Type,
}

/// An expression, as a function of one argument.
#[derive(Clone, Debug)]
pub struct Observation {
    /// It gives the address of an array or a struct.
    pub function: usize,
    /// The expression's type.
    pub of: Type,
    /// The node that the whole is on.
    pub node: Option<usize>,
}

impl Extractor<'_> {
    /// Lets later expressions name these nodes.
    pub fn name_nodes(&mut self, nodes: Vec<Observer>) -> Result<(), Fault> {
        let is_known = |name: &Name| {
            self.own_modules().any(|it| it.component == name.text || it.name == name.text)
        };
        if let Some(module) = nodes.iter().flat_map(|node| &node.module).find(|it| !is_known(it)) {
            let names = Vec::from_iter(self.own_modules().map(|it| &*it.name)).join(", ");
            return Err(module
                .at
                .fault(format!("the application has no module {module}"))
                .help(format!("it has: {names}")));
        }
        self.observers = nodes;
        Ok(())
    }

    fn own_modules(&self) -> impl Iterator<Item = &Instance> {
        let is_own = |it: &&Instance| {
            self.loader
                .units
                .get(&it.component)
                .is_some_and(|unit| !self.files().is_model(unit.name().at))
        };
        self.instances.iter().filter(|it| it.is_module).filter(is_own)
    }

    fn observing<T>(
        &mut self,
        viewpoint: Viewpoint,
        (base, bindings): (Value, &[Binding]),
        work: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let scope = self.new_scope(GLOBAL);
        let nodes = self.observers.iter().map(|it| {
            (it.name.text.clone(), Symbol::Constant(it.id.into(), Integer::ADDRESS.into()))
        });
        let field = |it: &Binding| {
            Symbol::Field(base.clone().offset(Value::Constant(it.offset.into())), it.of.clone())
        };
        self.scopes[scope].names =
            nodes.chain(bindings.iter().map(|it| (it.name.clone(), field(it)))).collect();
        self.frame = Frame { is_function: true, viewpoint: Some(viewpoint), ..Frame::default() };
        self.new_local("".into(), Integer::ADDRESS.into());
        self.within(scope, work)
    }

    /// The value of a constant expression.
    pub fn constant_of(&mut self, expression: &Expression) -> Result<i64, Fault> {
        self.observing(Viewpoint::Here, (Value::Constant(0), &[]), |this| this.constant(expression))
    }

    /// Whether an expression has one value, whatever the bindings hold.
    pub fn is_constant(&mut self, expression: &Expression, bindings: &[Binding]) -> bool {
        let base = Value::Load(Place::Local(0));
        self.observing(Viewpoint::Here, (base, bindings), |this| this.constant(expression)).is_ok()
    }

    /// The value of an enum's constant.
    pub fn constant_named(&mut self, name: &Name) -> Option<i64> {
        self.constant_of(&Expression { form: Box::new(Form::Name(name.clone())), at: name.at }).ok()
    }

    /// The struct with this name or tag.
    pub fn record_named(&mut self, name: &Name) -> Result<Type, Fault> {
        self.observing(Viewpoint::Here, (Value::Constant(0), &[]), |this| {
            let named = if let Ok(Symbol::Type(of)) = this.symbol(name) { Some(of) } else { None };
            let mut scopes = this.own_modules().map(|it| it.scope).chain([GLOBAL]);
            let of = named.or_else(|| scopes.find_map(|it| this.scopes[it].tags.get(&name.text).cloned()));
            let is_record = |of: &Type| matches!(of, Type::Record(it) if this.program.records[*it].size.is_some());
            of.filter(is_record).ok_or_else(|| name.at.fault(format!("the application has no struct `{name}`")))
        })
    }

    /// The members of a struct.
    pub fn members_of(&self, of: &Type) -> Vec<Binding> {
        let members = if let Type::Record(number) = of {
            &self.program.records[*number].members[..]
        } else {
            &[]
        };
        members
            .iter()
            .map(|it| Binding { name: it.name.clone(), offset: it.offset, of: it.of.clone() })
            .collect()
    }

    /// Where `a.b[2]` lies in a struct, and its type.
    pub fn locate(&mut self, of: &Type, path: &Expression) -> Result<(u32, Type), Fault> {
        if let Form::Name(name) = &*path.form {
            self.member(of, name)?;
        }
        let members = self.members_of(of);
        match self
            .observing(Viewpoint::Here, (Value::Constant(0), &members), |this| this.operand(path))?
        {
            Operand::Memory(Value::Constant(offset), of) => Ok((offset as u32, of)),
            _ => Err(path
                .at
                .fault("expected a member of the struct, with constant indices within bounds")),
        }
    }

    /// Adds a function that evaluates the expression.
    pub fn observe(
        &mut self,
        expression: &Expression,
        viewpoint: Viewpoint,
        bindings: &[Binding],
    ) -> Result<Observation, Fault> {
        let (viewpoint, expression) = match (viewpoint, self.without_node(expression)) {
            (Viewpoint::Network, Some((node, inner))) => (Viewpoint::Node(node), inner),
            (Viewpoint::Network, None) if self.observers.len() == 1 => {
                (Viewpoint::Node(0), expression.clone())
            }
            _ => (viewpoint, expression.clone()),
        };
        let (value, of) =
            self.observing(viewpoint, (Value::Load(Place::Local(0)), bindings), |this| {
                let operand = this.operand(&expression)?;
                let of = operand.of().clone();
                if of != Type::Void {
                    this.size_of(&of, expression.at)?;
                }
                Ok((this.read(operand, expression.at)?.0, of))
            })?;
        let node = if let Viewpoint::Node(node) = viewpoint { Some(node) } else { None };
        let value =
            node.into_iter().fold(value, |value, node| Value::OnNode(node, Box::new(value)));
        let number = self.new_function(
            "an expression of the annotation".into(),
            expression.at,
            Definition::default(),
        );
        let function = &mut self.program.functions[number];
        (function.locals, function.parameters) = (std::mem::take(&mut self.frame.locals), 1);
        function.body = Body::Statements(vec![Statement::Return(value)]);
        self.translate_reached().map(|()| Observation { function: number, of, node })
    }

    /// Whether it begins with a node's name, as `A.queue[0]` does.
    pub fn is_on_node(&self, expression: &Expression) -> bool {
        self.without_node(expression).is_some()
    }

    /// Splits `A.queue[0].next` into A and the rest.
    fn without_node(&self, expression: &Expression) -> Option<(usize, Expression)> {
        let mut form = (*expression.form).clone();
        let (Form::Member(inner, _)
        | Form::Index(inner, _)
        | Form::Call(inner, _)
        | Form::Unary("*" | "&", inner)
        | Form::Cast(_, inner)) = &mut form
        else {
            return None;
        };
        let node = match (&*inner.form, &*expression.form) {
            (Form::Name(first), Form::Member(_, name)) => {
                let node = self.observers.iter().position(|node| node.name.text == first.text)?;
                form = Form::Name(name.clone());
                node
            }
            _ => {
                let (node, rest) = self.without_node(inner)?;
                *inner = rest;
                node
            }
        };
        Some((node, Expression { form: Box::new(form), at: expression.at }))
    }

    pub(super) fn value_on_node(&mut self, expression: &Expression) -> Lowered<Option<Typed>> {
        let Some((node, inner)) = self.frame.viewpoint.and_then(|_| self.without_node(expression))
        else {
            return Ok(None);
        };
        let outer = self.frame.viewpoint.replace(Viewpoint::Node(node));
        let typed = self.scalar(&inner);
        self.frame.viewpoint = outer;
        let (value, of) = typed?;
        if matches!(of, Type::Pointer(_))
            && ![Some(Viewpoint::Network), Some(Viewpoint::Node(node))].contains(&outer)
        {
            let help = "use it on its own node, as in `B.isClean(buffer)`, or take single elements";
            return Err(expression.at.fault("an address means nothing on another node").help(help));
        }
        Ok(Some((Value::OnNode(node, Box::new(value)), of)))
    }

    pub(super) fn require_node(&self, at: Position) -> Lowered<()> {
        match (self.frame.viewpoint, self.observers.first()) {
            (Some(Viewpoint::Network), Some(Observer { name, .. })) => Err(at
                .fault("each node has its own variables, and runs functions on those")
                .help(format!("say which node is meant, as by `{name}.` before it"))),
            _ => Ok(()),
        }
    }

    /// `Module.name`, or `m.field` where both are bindings.
    pub(super) fn qualified_symbol(
        &self,
        record: &Expression,
        name: &Name,
    ) -> Lowered<Option<Symbol>> {
        let (Form::Name(first), Some(_)) = (&*record.form, self.frame.viewpoint) else {
            return Ok(None);
        };
        let bindings = &self.scopes[self.scope].names;
        if let (Some(Symbol::Field(_, of)), Some(field @ Symbol::Field(..))) =
            (bindings.get(&first.text), bindings.get(&name.text))
        {
            return Ok(self.member(of, name).is_err().then(|| field.clone()));
        }
        let Some(module) = self.instances.iter().find(|it| it.is_module && it.name == first.text)
        else {
            return Ok(None);
        };
        let symbol = self.scopes[module.scope].names.get(&name.text).cloned();
        symbol.map(Some).ok_or_else(|| name.at.fault(format!("{first} has no `{name}`")))
    }

    pub(super) fn in_a_module(&self, name: &Name) -> Lowered<Option<Symbol>> {
        let nodes = match self.frame.viewpoint {
            Some(Viewpoint::Node(node)) => &self.observers[node..=node],
            _ => &self.observers[..],
        };
        let having = Vec::from_iter(
            self.own_modules().filter(|it| self.scopes[it.scope].names.contains_key(&name.text)),
        );
        let is_named = |it: &&Instance| {
            nodes
                .iter()
                .flat_map(|node| &node.module)
                .any(|module| [&it.name, &it.component].contains(&&module.text))
        };
        let named = Vec::from_iter(having.iter().copied().filter(is_named));
        match if named.is_empty() { &having[..] } else { &named[..] } {
            [] => Ok(None),
            [only] => Ok(self.scopes[only.scope].names.get(&name.text).cloned()),
            [one, other, ..] => Err(name
                .at
                .fault(format!("both {} and {} have `{name}`", one.name, other.name))
                .help(format!("write `{}.{name}`", one.name))),
        }
    }
}
